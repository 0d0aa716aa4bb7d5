"""Redis, or a folder in its place: wake-ups, signals and live text."""
