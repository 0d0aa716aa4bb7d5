"""Loads the libraries once, and then forks a Python program for each request. See `forking`."""

import gc
import json
import os
import runpy
import socket
import sys
from contextlib import suppress
from importlib import import_module

# A worker imports these only as it starts.
LIBRARIES = ("alembic.script", "billiard.pool", "celery.app.amqp", "docstring_parser", "psycopg")


def load():
    import onceward.cli
    import onceward.testing
    import onceward.workers.worker  # noqa: F401

    for name in LIBRARIES:
        import_module(name)


def serve():
    """Returns a request in the process that is to carry it out, and exits when pytest does."""
    with socket.socket(fileno=os.dup(0)) as requests:
        while descriptors := socket.recv_fds(requests, 1, 2)[1]:
            if not os.fork():
                return supervise(*descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
    os._exit(0)


def supervise(channel, log):
    """Only a parent learns an exit status, so one stays behind to pass it on."""
    with socket.socket(fileno=channel) as client, client.makefile() as lines:
        request = json.loads(lines.readline())
        if pid := os.fork():
            with suppress(BrokenPipeError):
                client.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            os._exit(0)
        os.setsid()
        client.sendall(b"%d\n" % os.getpid())
    nothing = os.open(os.devnull, os.O_RDONLY)
    for source, target in ((nothing, 0), (log, 1), (log, 2)):
        os.dup2(source, target)
    os.close(nothing)
    os.close(log)
    return request


def run(module, arguments, env):
    """Do as `python -m` would. The interpreter then ends in its usual way."""
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    gc.disable()
    load()
    gc.freeze()  # Or each fork's first collection would copy every page.
    gc.enable()
    run(**serve())
