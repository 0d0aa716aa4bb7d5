"""Commands, and runs as clients and operators see them."""
