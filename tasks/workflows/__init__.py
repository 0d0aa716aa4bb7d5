"""Workflows, on the replay engine."""
