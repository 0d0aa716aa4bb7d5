"""Runs each case that is named on standard input in a fork, under a cap on memory and CPU time.

The caps start once the case has built its input, so they bound only what Onceward does with it.
"""

import gc
import json
import math
import os
import resource
import sys
import time
import traceback
from pathlib import Path

from onceward import OncewardError
from tests.limits.cases import CASES
from tests.limits.ways_in import application


def cap(megabytes, seconds):
    if sys.platform == "linux":
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (megabytes << 20), resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    deadline = math.ceil(time.process_time()) + seconds
    resource.setrlimit(resource.RLIMIT_CPU, (deadline, resource.RLIM_INFINITY))


def outcome(case):
    arguments = case.make()
    cap(case.megabytes, case.seconds)
    try:
        case.send(arguments)
    except OncewardError as error:
        return [error.code, error.message]
    return ["accepted", ""]


def main():
    application().openapi()  # Builds the routes once, and not in each fork.
    gc.freeze()
    for name in sys.stdin:
        if not (child := os.fork()):
            try:
                print(json.dumps(outcome(CASES[name.strip()])), flush=True)
                os._exit(0)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            print(json.dumps(["died", f"with status {status}"]), flush=True)


if __name__ == "__main__":
    main()
