import http.client
from contextlib import closing

from prometheus_client import generate_latest
from prometheus_client.parser import text_string_to_metric_families


def start_workers(cluster, *commands, env=None):
    """Start them side by side. A command is a fleet of `apps` and its options."""
    workers = [
        cluster.worker(f"tests.ops.apps:{fleet}", *options, env=env, wait=False)
        for fleet, *options in map(str.split, commands)
    ]
    for worker in workers:
        worker.wait_until(lambda worker=worker: "is ready" in worker.output())
    return workers


def get(port, path, headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()


class Samples:
    """`samples("backlog_runs", agent="a")` is the value of that series, or None."""

    def __init__(self, text):
        families = text_string_to_metric_families(text)
        self.all = [sample for family in families for sample in family.samples]

    @classmethod
    def at(cls, port):
        return cls(get(port, "/metrics")[1])

    @classmethod
    def of(cls, metrics):
        return cls(generate_latest(metrics.registry).decode())

    def __call__(self, metric, /, **labels):
        wanted = (f"onceward_{metric}", labels)
        return next((it.value for it in self.all if (it.name, it.labels) == wanted), None)
