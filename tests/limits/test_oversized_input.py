import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.limits.cases import CASES


@pytest.fixture(scope="module")
def run_capped(databases, module_redis_url):
    with databases.borrow("sqlite") as database_url:
        environment = os.environ | {
            "ONCEWARD_DATABASE_URL": database_url,
            "ONCEWARD_BROKER_URL": module_redis_url,
            "MALLOC_ARENA_MAX": "1",  # Each thread's own arena would take 64 MiB of the cap.
        }
        with subprocess.Popen(
            [sys.executable, "-m", "tests.limits.capped"],
            cwd=Path(__file__).parents[2],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as runner:

            def run(name):
                print(name, file=runner.stdin, flush=True)
                return json.loads(runner.stdout.readline())

            yield run


def named(*, refused):
    return [
        pytest.param(name, marks=[pytest.mark.long] if case.long else [])
        for name, case in CASES.items()
        if (case.says is not None) == refused
    ]


@pytest.mark.parametrize("name", named(refused=True))
def test_oversized_input_is_refused_cheaply_and_briefly_with_its_limit(run_capped, name):
    code, message = run_capped(name)
    assert code in ("input_too_large", "invalid_command", "invalid_script", "invalid_request")
    assert CASES[name].says in message
    assert len(message) < 2000


@pytest.mark.parametrize("name", named(refused=False))
def test_large_input_within_the_limits_is_accepted_cheaply(run_capped, name):
    assert run_capped(name) == ["accepted", ""]
