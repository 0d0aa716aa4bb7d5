"""Agents of other frameworks: their policies, and what they and a worker ask of each other."""
