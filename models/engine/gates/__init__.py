"""Gates in SQL. A transaction locks its run, then all its gates in order, then any waits."""
