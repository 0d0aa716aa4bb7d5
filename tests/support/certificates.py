"""A self-signed certificate for a server on loopback."""

import subprocess


def make_certificate(folder):
    """Writes the files `cert` and `key`."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
    names = ["-subj", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True)
