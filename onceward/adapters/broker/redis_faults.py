"""What a call to Redis may raise, and how to tell of it."""

import redis

FAULTS = (redis.RedisError, OSError)


def describe(fault: BaseException) -> str:
    """The fault's own words, less the arguments that Redis quotes of a command that it lacks."""
    return str(fault).partition(", with args")[0].rstrip(". ") or type(fault).__name__
