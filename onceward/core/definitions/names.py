"""What an agent or a workflow may be called. The name is also that of its queue."""

import re

AGENT_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}")
AGENT_NAME_RULE = "1 to 64 letters, digits, '_', '-' or '.', not starting with '-' or '.'"
