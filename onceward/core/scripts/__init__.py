"""Scripts: their programs, their records, and what may be done after an interruption."""
