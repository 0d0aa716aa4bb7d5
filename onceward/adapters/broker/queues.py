"""The queues, and a wake-up as a Celery message (protocol 2, in kombu's envelope)."""

import json
import os
from base64 import b64encode
from dataclasses import dataclass, field

from onceward.core.engine.wakeups import TurnWakeUp, WakeUp

COMMANDS = "onceward.commands"
CHORES = "onceward.chores"
TURNS = "onceward.turns."

# On Redis, kombu keeps one list for each step of priority, and the lower number goes first.
URGENT, ORDINARY = 0, 9

# Going through Celery's producer costs several times the rest of a publish.
_ENVELOPE = (
    '{"body":"%s","content-encoding":"utf-8","content-type":"application/json",'
    '"headers":{"lang":"py","task":"onceward.%s","id":"%s","argsrepr":"()","kwargsrepr":%s},'
    '"properties":{"delivery_info":{"exchange":"","routing_key":%s},"priority":%d,'
    '"body_encoding":"base64","delivery_tag":"%s"}}'
)


@dataclass(frozen=True, slots=True)
class Letter:
    """A message and where it goes."""

    queue: str
    priority: int
    envelope: bytes = field(repr=False)  # Celery's pool logs its arguments when debugging.


def turn_queue(agent: str) -> str:
    return TURNS + agent


def list_key(queue: str, priority: int) -> str:
    """The name of the Redis list, as kombu forms it."""
    return f"{queue}\x06\x16{priority}" if priority else queue


def letter_for(wakeup: WakeUp) -> Letter:
    """Address a wake-up. A stop overtakes the other chores."""
    kwargs = {"run_id": wakeup.run_id}
    if isinstance(wakeup, TurnWakeUp):
        action, queue, urgent = "turn", turn_queue(wakeup.agent), wakeup.urgent
    else:
        action, queue, urgent = wakeup.chore, CHORES, wakeup.chore == "stop"
        kwargs["ref"] = wakeup.ref
    priority = URGENT if urgent else ORDINARY
    body = b64encode(json.dumps([[], kwargs, {}]).encode()).decode()
    task_id = os.urandom(16).hex()
    shown = json.dumps(repr(kwargs))
    envelope = _ENVELOPE % (body, action, task_id, shown, json.dumps(queue), priority, task_id)
    return Letter(queue, priority, envelope.encode())
