"""How turns attach to the loop."""
