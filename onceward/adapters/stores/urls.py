"""Choosing an artifact store by its URL."""

import re
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from onceward.adapters.stores.base import Store
from onceward.adapters.stores.files import FileStore
from onceward.core.errors import ConfigurationError

__all__ = ["Store", "open_store"]

_FILE = re.compile(r"(?i:file://(?:localhost)?)(?P<path>/[^\0]*)")
_S3 = re.compile(r"(?i:s3)://(?P<bucket>[\w.-]+)(?:/(?P<prefix>[^?#]*))?", re.ASCII)


def open_store(url: str) -> Store:
    """Return the store at `file:///directory` or `s3://bucket/prefix`, without contacting it."""
    url = url.strip()
    if match := _FILE.fullmatch(url):
        return FileStore(Path(unquote(match["path"])))
    if match := _S3.fullmatch(url):
        if find_spec("boto3") is None:
            raise ConfigurationError(
                "An s3:// artifact store needs the package boto3. "
                "Install Onceward with its extra 's3'."
            )
        from onceward.adapters.stores.s3 import S3Store

        return S3Store(match["bucket"], unquote(match["prefix"] or "").strip("/"))
    # The URL is not quoted, since a wrong one may well hold a secret.
    raise ConfigurationError(
        "ONCEWARD_ARTIFACT_URL must be file:///absolute/directory (with three slashes) or "
        "s3://bucket/prefix. S3's credentials, region and endpoint go in AWS_* variables."
    )
