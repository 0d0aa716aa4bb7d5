"""Says what it was started with, and then exits or waits."""

import atexit
import json
import os
import signal
import sys

atexit.register(print, "at exit")
seen = {"group": os.getpgrp(), "given": os.environ.get("GIVEN"), "arguments": sys.argv[1:]}
print(json.dumps(seen), flush=True)
if "exit" in sys.argv:
    sys.exit(3)
signal.pause()
