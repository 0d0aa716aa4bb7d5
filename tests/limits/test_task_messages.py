import json
import tracemalloc
import zlib
from base64 import b64encode

import pytest
from kombu.compression import compress

from onceward.core.limits import MIB
from onceward.tasks.task_messages import MESSAGE_BYTES, read_message


def envelope(body, compression=None):
    outer = {
        "body": b64encode(body).decode(),
        "content-type": "application/json",
        "headers": {"id": "1", "task": "onceward.turn", "compression": compression},
        "properties": {"body_encoding": "base64"},
    }
    return json.dumps(outer).encode()


def refusal_and_peak(message):
    tracemalloc.start()
    try:
        return read_message(message).problem, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", ["gzip", "bzip2", "lzma"])
def test_a_compressed_command_is_read(method):
    assert read_message(envelope(*compress(b'[[], {"command": 7}, {}]', method))).command == 7


def test_a_message_of_millions_of_values_is_refused_unparsed():
    problem, peak = refusal_and_peak(envelope(b"[[" + b"{}," * 2_500_000 + b"{}], {}, {}]"))
    assert "250000 JSON values" in problem.message
    assert peak < 60 * MIB


def test_a_message_is_decompressed_no_further_than_the_limit():
    packer = zlib.compressobj()
    first, next_one = (packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    problem, peak = refusal_and_peak(envelope(first + next_one * 640, "application/x-gzip"))
    assert f"{MESSAGE_BYTES} bytes" in problem.message
    assert peak < 3 * MESSAGE_BYTES
