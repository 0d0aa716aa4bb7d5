"""Questions that a run puts to a person."""
