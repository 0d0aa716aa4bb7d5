"""Going back to what a session holds: retrying a run, forking, and the list of sessions."""
