"""Taking messages from the broker into lanes, through Celery."""
