"""Remove each guard from a copy of the source, and see that its test then fails."""

import argparse
import os
import sys
import time

from tests.guards.entries import load
from tests.guards.runner import check


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.guards", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a guard or a group; default all")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to try at once")
    options, guards = parser.parse_args(), load()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1.")
    if names := set(options.names):
        if unknown := names - {name for it in guards for name in (it.name, it.group)}:
            parser.error(f"tests/guards/table has no {', '.join(sorted(unknown))}.")
        guards = [it for it in guards if names & {it.name, it.group}]
    began, noticed = time.monotonic(), 0
    print("Running the tests with every guard in place, and then without each.", flush=True)
    for verdict in check(guards, options.jobs):
        print(f"{verdict.word:9}  {verdict.guard.name}\n{'':13}{verdict.detail}", flush=True)
        noticed += verdict.word == "noticed"
    print(f"{noticed} of {len(guards)} removals were noticed, in {time.monotonic() - began:.0f} s")
    return 0 if noticed == len(guards) else 1


if __name__ == "__main__":
    sys.exit(main())
