"""Executing a run of any kind: the loop, attempts and reconciling. It names no feature."""
