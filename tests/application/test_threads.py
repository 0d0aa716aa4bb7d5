import threading
from queue import SimpleQueue

from onceward.tasks.engine.application import threads
from onceward.tasks.engine.application.threads import Threads


def test_every_job_runs_once_though_threads_keep_giving_up_their_wait(monkeypatch):
    monkeypatch.setattr(threads, "_LINGER_SECONDS", 0.00001)
    pool, done = Threads(100, "test"), SimpleQueue()
    for n in range(2000):
        pool.start(lambda n=n: done.put(n))
        assert done.get(timeout=60) == n
    pool.shutdown()
    assert done.empty()


def test_a_job_never_waits_behind_one_that_hangs():
    pool, together = Threads(100, "test"), threading.Barrier(21)
    for _ in range(3):
        for _ in range(20):
            pool.start(lambda: together.wait(60))
        together.wait(60)
    pool.shutdown()
