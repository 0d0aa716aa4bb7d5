"""Turns of adopted agents, on the replay engine."""
