import socket
import threading
from contextlib import contextmanager

import uvicorn

from tests.support.waiting import until


@contextmanager
def served(app, port=0):
    """A real server on loopback, since a test client buffers both bodies. Gives its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        until(lambda: server.started)
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
