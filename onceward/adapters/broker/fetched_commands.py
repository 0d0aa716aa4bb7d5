"""Late acknowledgement for commands, which may exist nowhere but in Redis.

kombu pops a message and records it as unacknowledged in a second round trip, so a worker that dies
between the two loses it. Here fetching moves the command to a second list in one step. It stays
there until it is acknowledged, and any worker gives back one that has stayed too long.
"""

from contextlib import suppress

from onceward.adapters.broker.queues import COMMANDS, list_key
from onceward.adapters.broker.redis_faults import FAULTS
from onceward.adapters.broker.redis_link import RedisCommand, RedisLink

FETCHED = f"{COMMANDS}.fetched"
_FIRST_SEEN = f"{COMMANDS}.first_seen"
# Also reached by a command that is still being recorded. Its key makes the repeat harmless.
REDELIVER_SECONDS = 10

# A full Redis refuses to move a message. But it lets a script go on that has begun to write, so
# each of these begins with a removal.
_FETCH = """
local message = redis.call('RPOP', KEYS[1])
if message then redis.call('LPUSH', KEYS[2], message) end
return message
"""

_GIVE_BACK = """
if redis.call('LREM', KEYS[1], 1, ARGV[1]) == 1 then redis.call('RPUSH', KEYS[2], ARGV[1]) end
"""

_REDELIVER = """
local fetched, queue, first_seen = KEYS[1], KEYS[2], KEYS[3]
local now, staying = tonumber(redis.call('TIME')[1]), {}
for _, message in ipairs(redis.call('LRANGE', fetched, 0, -1)) do
    local digest = redis.sha1hex(message)
    local since = tonumber(redis.call('HGET', first_seen, digest)) or now
    if now - since >= tonumber(ARGV[1]) then
        redis.call('LREM', fetched, 1, message)
        redis.call('RPUSH', queue, message)
    else
        staying[digest] = since
    end
end
redis.call('DEL', first_seen)
for digest, since in pairs(staying) do redis.call('HSET', first_seen, digest, since) end
for i = 4, #KEYS do
    for _ = 1, math.min(redis.call('LLEN', KEYS[i]), 1000) do
        redis.call('LMOVE', KEYS[i], queue, 'RIGHT', 'LEFT')
    end
end
"""


def fetch(timeout: float) -> RedisCommand:
    return ("BLMOVE", COMMANDS, FETCHED, "RIGHT", "LEFT", timeout)


def fetch_when_full() -> RedisCommand:
    """It does not wait. Without it, commands that had filled Redis could never leave."""
    return ("EVAL", _FETCH, 2, COMMANDS, FETCHED)


def give_back(envelope: bytes) -> RedisCommand:
    """To the front of the queue, so that commands keep their order through an outage."""
    return ("EVAL", _GIVE_BACK, 2, FETCHED, COMMANDS, envelope)


def redeliver() -> RedisCommand:
    """Give back overdue commands, and gather those that a sender gave a priority.

    Celery puts the latter on lists of their own, and a move can wait on only one list.
    """
    keys = [FETCHED, COMMANDS, _FIRST_SEEN, *(list_key(COMMANDS, step) for step in range(1, 10))]
    return ("EVAL", _REDELIVER, len(keys), *keys, REDELIVER_SECONDS)


def settle(link: RedisLink, envelope: bytes, *, requeue: bool) -> None:
    """Acknowledge a command or give it back. If Redis is away, it is redelivered later."""
    with suppress(*FAULTS):
        link.call([give_back(envelope) if requeue else ("LREM", FETCHED, 1, envelope)])
