"""Sessions as wholes: copying their runs, and listing them."""
