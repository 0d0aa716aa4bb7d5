"""The journal, its fold, and the pure decisions that every kind of run shares."""
