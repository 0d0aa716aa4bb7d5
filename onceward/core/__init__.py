"""Commands, events, errors, definitions and decisions. Nothing here does I/O."""
