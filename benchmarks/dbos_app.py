"""A DBOS worker: `python -m benchmarks.dbos_app DATABASE_URL CONCURRENCY POLL_SECONDS`."""

import gc
import os
import sys
import threading

from dbos import DBOS

from benchmarks import effects

url, concurrency, poll_seconds = sys.argv[1:]
# The same tuning of the process that an Onceward worker gives itself.
gc.set_threshold(50_000)
if sys.platform == "linux":
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
DBOS(config={"name": "benchmark", "system_database_url": url, "log_level": "WARNING"})


@DBOS.step()
def nothing() -> str:
    return "ok"


@DBOS.step()
def charge() -> str:
    return effects.charge(str(DBOS.workflow_id))


@DBOS.workflow(name="standard")
def standard() -> str:
    for _ in range(5):
        nothing()
    return "done"


@DBOS.workflow(name="five-steps")
def five_steps() -> str:
    for _ in range(5):
        nothing()
    return "done"


@DBOS.workflow(name="charging")
def charging() -> str:
    nothing()
    charge()
    nothing()
    return "done"


def serve() -> None:
    DBOS.launch()
    DBOS.register_queue(
        "turns", worker_concurrency=int(concurrency), polling_interval_sec=float(poll_seconds)
    )
    gc.freeze()
    print("DBOS is ready", flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    serve()
