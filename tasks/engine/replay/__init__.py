"""Running the application's own code as a run, by replaying its journal."""
