"""Queries for clients, operators and metrics. They change nothing."""
