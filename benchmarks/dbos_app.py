"""A DBOS worker: `python -m benchmarks.dbos_app DATABASE_URL CONCURRENCY POLL_SECONDS`."""

import sys
import threading

from dbos import DBOS

from benchmarks import effects

url, concurrency, poll_seconds = sys.argv[1:]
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


@DBOS.workflow(name="charging")
def charging() -> str:
    nothing()
    charge()
    nothing()
    return "done"


DBOS.launch()
DBOS.register_queue(
    "turns", worker_concurrency=int(concurrency), polling_interval_sec=float(poll_seconds)
)
print("DBOS is ready", flush=True)
threading.Event().wait()
