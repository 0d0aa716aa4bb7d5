"""What a script may use."""

from onceward.core.limits import INPUT_BYTES, MIB, Limits

SCRIPT_LIMITS = Limits(seconds=600, tool_calls=10_000, spilled_bytes=64 * MIB)
SOURCE_BYTES = MIB
COMPILE_SECONDS = 3.0
"""Of CPU time. An ordinary source of the largest size takes about one."""
MESSAGE_BYTES = INPUT_BYTES
"""One call's arguments, one checkpoint, or the result."""
RECORD_BYTES = 65 * MIB
MEMORY_BYTES = 512 * MIB
FILE_BYTES = 64 * MIB
OUTPUT_BYTES = MIB
RESTARTS = 100
IDLE_RESTARTS = 5
"""How often `replay` restarts a script that gets no further."""
DRAIN_SECONDS = 2.0
"""How long a draining worker gives a script to reach a checkpoint or its end."""
