"""Connections, transactions, deadlines and column types, for both databases."""
