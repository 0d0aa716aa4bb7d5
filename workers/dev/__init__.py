"""A whole stack on one machine, on private servers."""
