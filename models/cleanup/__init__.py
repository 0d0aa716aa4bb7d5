"""Finding and deleting what retention or erasure has given up."""
