"""Delegates: the tool that launches a child, and the child's driver."""
