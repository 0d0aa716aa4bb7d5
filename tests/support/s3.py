"""A private server that speaks the S3 protocol: moto, in a process of its own."""

import sys
import urllib.request
import uuid

from onceward.workers.servers import LOOPBACK, ChildProcess, free_port


class S3Server:
    """Put `environment` in that of every process that uses it. It keeps nothing across a stop."""

    def __init__(self, directory):
        self.directory = directory
        self.port = free_port()
        self.endpoint = f"http://{LOOPBACK}:{self.port}"
        self.process = None
        # With explicit credentials, no client goes looking for a cloud's metadata service.
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_REGION": "us-east-1",
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        command = [sys.executable, "-m", "moto.server", "-H", LOOPBACK, "-p", str(self.port)]
        self.process = ChildProcess(command, self.directory / "s3.log")
        self.process.wait_until(lambda: "Running on" in self.process.output())

    def stop(self):
        self.process.kill()

    def create_bucket(self, name=None):
        """Return the `s3://` URL of a new bucket."""
        name = name or f"bucket-{uuid.uuid4().hex}"
        self.request("PUT", name)
        return f"s3://{name}"

    def request(self, method, path):
        """Ask the server directly, to see what is really there."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        request = urllib.request.Request(f"{self.endpoint}/{path}", method=method)
        with direct.open(request, timeout=60) as reply:
            return reply.read().decode()
