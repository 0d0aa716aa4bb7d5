"""The SQL of turns: history, tool definitions and models' cool-downs."""
