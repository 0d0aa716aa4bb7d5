"""Artifacts in S3 or a server that speaks its protocol, at PREFIX/RUN/spill/NAME."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

import boto3.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from onceward.adapters.stores.base import Store
from onceward.core.errors import ConfigurationError

_PART_BYTES = 8 * 1024 * 1024
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")


class S3Store(Store):
    """`timeout` bounds each wait for the server."""

    def __init__(
        self, bucket: str, prefix: str, *, timeout: timedelta = timedelta(seconds=30)
    ) -> None:
        self.url = f"s3://{bucket}/{prefix}".rstrip("/")
        self._bucket, self._prefix = bucket, f"{prefix}/" if prefix else ""
        self._endpoint = next(filter(None, map(os.environ.get, _ENDPOINT_VARIABLES)), None)
        if self._endpoint and not self._endpoint.startswith(("http://", "https://")):
            raise ConfigurationError("AWS_ENDPOINT_URL must start with https:// or http://.")
        self._config = Config(
            region_name=os.environ.get("AWS_REGION") or None,
            connect_timeout=min(timeout.total_seconds(), 5),
            read_timeout=timeout.total_seconds(),
            # A spill is tried again anyway, and a reader is better served by an error.
            retries={"mode": "standard", "total_max_attempts": 2},
            # Many other servers refuse the newer checksums, and we verify what we read ourselves.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        self._clients: dict[int, Any] = {}

    def _write(self, run_id: str, name: str, chunks: Iterable[bytes]) -> None:
        # A multipart upload costs three requests, and its parts outlive a crash, so look far
        # enough ahead to see whether one request will do.
        parts, where = _parts(chunks), self._where(run_id, name)
        head = list(itertools.islice(parts, 2))
        with self._client() as s3:
            if len(head) < 2:
                s3.put_object(**where, Body=b"".join(head))
                return
            where["UploadId"] = s3.create_multipart_upload(**where)["UploadId"]
            try:
                sent = []
                for number, part in enumerate(itertools.chain(head, parts), 1):
                    reply = s3.upload_part(**where, PartNumber=number, Body=part)
                    sent.append({"PartNumber": number, "ETag": reply["ETag"]})
                s3.complete_multipart_upload(**where, MultipartUpload={"Parts": sent})
            except Exception:
                with contextlib.suppress(BotoCoreError, ClientError):
                    s3.abort_multipart_upload(**where)
                raise

    def _read(self, run_id: str, name: str, offset: int, length: int) -> bytes:
        wanted = f"bytes={offset}-{offset + length - 1}"
        with self._client() as s3:
            try:
                reply = s3.get_object(**self._where(run_id, name), Range=wanted)
            except ClientError as error:
                if _code(error) == "NoSuchKey":
                    raise self._missing(run_id, name) from None
                if _code(error) == "InvalidRange":
                    return b""
                raise
            with contextlib.closing(reply["Body"]) as body:
                return bytes(body.read()) if reply["ContentLength"] == length else b""

    def _delete_run(self, run_id: str) -> None:
        with self._client() as s3:
            pages = s3.get_paginator("list_objects_v2")
            for page in pages.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{run_id}/"):
                for found in page.get("Contents", ()):
                    s3.delete_object(Bucket=self._bucket, Key=found["Key"])

    def _where(self, run_id: str, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": f"{self._prefix}{run_id}/spill/{name}"}

    @contextlib.contextmanager
    def _client(self) -> Iterator[Any]:
        """One for each process, since a forked child must not share its parent's connections."""
        try:
            if os.getpid() not in self._clients:
                self._clients[os.getpid()] = self._connect()
            yield self._clients[os.getpid()]
        except ClientError as error:
            # Only the code: in the rest, S3 may echo the request with its session token.
            raise self._unavailable(f"{error.operation_name} gave {_code(error)}") from None
        except (BotoCoreError, OSError) as error:
            raise self._unavailable(str(error).partition("\n")[0].rstrip(".")) from None

    def _connect(self) -> Any:
        try:
            session = boto3.session.Session()
            return session.client("s3", endpoint_url=self._endpoint, config=self._config)
        except ValueError as error:
            raise ConfigurationError(
                f"The artifact store {self.url} cannot be opened: {error}. "
                "Check the AWS_* variables."
            ) from None


def _parts(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """All but the last are of one size, as some servers demand."""
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        while len(pending) >= _PART_BYTES:
            yield bytes(pending[:_PART_BYTES])
            del pending[:_PART_BYTES]
    if pending:
        yield bytes(pending)


def _code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))
