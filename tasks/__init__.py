"""The Celery tasks and the loops that execute runs."""
