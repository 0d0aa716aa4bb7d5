"""Scripts: their driver, and the process that each runs in."""
