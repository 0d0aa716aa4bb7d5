"""Artifacts in S3 or a server that speaks its protocol, at PREFIX/RUN/spill/NAME."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import ClassVar

import obstore.store
from obstore.exceptions import BaseError

from onceward.adapters.base_store import Store
from onceward.core.errors import ConfigurationError

_PART_BYTES = 8 * 1024 * 1024
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT")


class S3Store(Store):
    """`timeout` bounds one request, which carries at most 8 MiB of a write."""

    _first_user: ClassVar[int | None] = None

    def __init__(
        self, bucket: str, prefix: str, *, timeout: timedelta = timedelta(seconds=30)
    ) -> None:
        self.url = f"s3://{bucket}/{prefix}".rstrip("/")
        endpoint = next(filter(None, map(os.environ.get, _ENDPOINT_VARIABLES)), "https://")
        if not endpoint.startswith(("http://", "https://")):
            raise ConfigurationError("AWS_ENDPOINT_URL must start with https:// or http://.")
        try:
            self._objects = obstore.store.S3Store(
                bucket,
                prefix=prefix or None,
                client_options={
                    "allow_http": endpoint.startswith("http://"),
                    "connect_timeout": min(timeout, timedelta(seconds=5)),
                    "timeout": timeout,
                },
                # The library would try for three minutes. A spill is tried again anyway, and a
                # reader is better served by an error.
                retry_config={"max_retries": 2, "retry_timeout": timeout},
            )
        except (BaseError, ValueError) as error:
            raise ConfigurationError(
                f"The artifact store {self.url} cannot be opened: {_cause(error)}. "
                "Check its URL and the AWS_* variables."
            ) from None

    def _write(self, run_id: str, name: str, chunks: Iterable[bytes]) -> None:
        # A multipart upload costs three requests, and its parts outlive a crash, so look far
        # enough ahead to see whether one request will do.
        rest = iter(chunks)
        head = bytearray()
        while len(head) <= _PART_BYTES and (chunk := next(rest, None)) is not None:
            head += chunk
        whole = len(head) <= _PART_BYTES
        with self._request():
            self._objects.put(
                _key(run_id, name),
                bytes(head) if whole else itertools.chain([memoryview(head)], rest),
                use_multipart=not whole,
                chunk_size=_PART_BYTES,
                max_concurrency=2,
            )

    def _read(self, run_id: str, name: str, offset: int, length: int) -> bytes:
        with self._request():
            try:
                found = self._objects.get_range(_key(run_id, name), start=offset, length=length)
            except FileNotFoundError as error:
                if _s3_code(error) == "NoSuchBucket":
                    raise
                raise self._missing(run_id, name) from None
            except BaseError as error:
                if _s3_code(error) == "InvalidRange":
                    return b""
                raise
        return bytes(found)

    def _delete_run(self, run_id: str) -> None:
        with self._request():
            for page in self._objects.list(run_id, chunk_size=1000):
                self._objects.delete([found["path"] for found in page])

    @contextlib.contextmanager
    def _request(self) -> Iterator[None]:
        # obstore starts its threads once, at the first request, and they do not survive a fork.
        # A request from the child would never return, and can leave the parent stuck too.
        S3Store._first_user = S3Store._first_user or os.getpid()
        if S3Store._first_user != os.getpid():
            raise ConfigurationError(
                "This process was forked from one that had already used S3, and cannot use it. "
                "Fork before the first artifact is read, or start processes with 'spawn'."
            )
        try:
            yield
        except (BaseError, OSError) as error:
            raise self._unavailable(_cause(error)) from None


def _key(run_id: str, name: str) -> str:
    return f"{run_id}/spill/{name}"


def _s3_code(error: Exception) -> str | None:
    match = re.search(r"<Code>(\w+)</Code>", str(error))
    return match[1] if match else None


def _cause(error: Exception) -> str:
    """Leave out the reply's body, where S3 may echo the request with its session token."""
    summary = re.split(r"[\n<]", str(error), maxsplit=1)[0].rstrip(": .")
    code = _s3_code(error)
    return f"{summary} ({code})" if code else summary
