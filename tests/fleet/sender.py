"""A backend that has nothing but Celery and the Redis URL."""

from uuid import uuid4

from celery import Celery


def send(broker_url, action, **fields):
    """Returns the task's id."""
    command = {"schema_version": 1, "action": action, "owner": "alice", "key": uuid4().hex}
    with Celery(broker=broker_url, set_as_current=False) as celery:
        kwargs = {"command": command | fields}
        return celery.send_task(f"onceward.{action}", queue="onceward.commands", kwargs=kwargs).id
