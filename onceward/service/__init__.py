"""One function per use case: commit, then publish what the commit returned."""
