"""What adopting an agent adds to its framework's own cost."""

import os
import subprocess
import sys
from collections.abc import Iterator
from statistics import median
from uuid import uuid4

from benchmarks.chats import chat_cost, provider
from benchmarks.engines import ROOT, Onceward, Servers
from benchmarks.results import Row, spread

FRAMEWORKS = ("pydantic-ai", "openai-agents", "langchain")
STEPS = 200


def adopted(servers: Servers, rounds: int) -> Iterator[Row]:
    with provider(servers) as env, Onceward(servers) as engine:
        engine.start_worker(env=env, module="adopted_app")
        for name in FRAMEWORKS:
            ours, bare = [], []
            for _ in range(min(rounds, 3)):
                ours.append(sum(chat_cost(engine, name).values()))
                bare.append(_bare_cost(name, env))
            ratio = median(ours) / median(bare)
            shown = f"{spread(ours, 0)}; by itself {spread(bare, 0)}: **{ratio:.2f}x**"
            yield Row(
                f"CPU per chat turn, adopted {name}, ms", shown, "at most 1.25x", ratio <= 1.25
            )


def _bare_cost(name: str, env: dict[str, str]) -> float:
    command = [sys.executable, "-m", "benchmarks.adopted_app", name]
    return float(subprocess.check_output(command, env={**os.environ, **env}, cwd=ROOT))


def long_adopted(servers: Servers, rounds: int) -> Iterator[Row]:
    with provider(servers) as env, Onceward(servers) as engine:
        engine.start_worker(env=env, module="adopted_app")

        def milliseconds(name: str, steps: int) -> float:
            before = sum(engine.cpu_seconds().values())
            for _ in range(STEPS // steps):
                engine.wait(engine.say(name, f"Steps {steps}", uuid4().hex))
            return (sum(engine.cpu_seconds().values()) - before) / STEPS * 1000

        for name in FRAMEWORKS:
            milliseconds(name, 5)
            short, long = (
                median(milliseconds(name, steps) for _ in range(min(rounds, 3)))
                for steps in (5, 50)
            )
            shown = f"{short:.1f} and {long:.1f} ms of CPU a step"
            measure = f"5 steps in a turn against 50, adopted {name}"
            yield Row(measure, shown, "within 1.5x", long <= 1.5 * short)
