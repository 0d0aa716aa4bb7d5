"""Delegates: child runs whose answers their parents verify."""
