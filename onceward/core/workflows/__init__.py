"""Workflows: what their code may call, their commands, and the values that they store."""
