"""`onceward demo`: a small shop, and the scenes that are played on it."""
