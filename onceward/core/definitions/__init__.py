"""What an application defines: agents, tools and the fleet."""
