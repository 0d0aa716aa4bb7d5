"""The one way in which a worker calls the application's code: tools, reconcilers and hooks."""
