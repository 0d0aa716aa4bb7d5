"""Onceward measured beside DBOS, and against itself at scale. Run `make bench`."""
