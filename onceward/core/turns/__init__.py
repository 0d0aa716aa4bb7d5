"""What a turn shows its model of the session so far."""
