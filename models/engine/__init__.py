"""The SQL that every kind of run shares. `commits` is the one way to change a run."""
