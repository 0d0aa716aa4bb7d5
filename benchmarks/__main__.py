"""`python -m benchmarks [NAME ...]` prints a table in Markdown, and draws one chart."""

import argparse
import sys
from pathlib import Path

from benchmarks import (
    adopted,
    caching,
    footprint,
    real_turns,
    scale,
    sessions,
    tenants,
    versus,
    workflows,
)
from benchmarks.engines import private_servers
from benchmarks.results import Row, draw, markdown

BENCHMARKS = {
    benchmark.__name__.replace("_", "-"): benchmark
    for benchmark in (
        real_turns.chat,
        real_turns.lag,
        real_turns.streams,
        real_turns.burst,
        versus.throughput,
        versus.latency,
        versus.kill,
        workflows.workflows,
        workflows.sleeping,
        workflows.long_workflows,
        adopted.adopted,
        adopted.long_adopted,
        tenants.fairness,
        tenants.pacing,
        tenants.crowds,
        footprint.stop,
        footprint.idle,
        footprint.in_flight,
        footprint.spill,
        caching.caching,
        scale.length,
        scale.workers,
        scale.tables,
        sessions.sessions,
        sessions.console,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--chart", type=Path, default=Path("dist/benchmark.png"))
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(BENCHMARKS)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    rows: list[Row] = []
    with private_servers() as servers:
        for name in options.names or BENCHMARKS:
            print(f"{name}...", file=sys.stderr)
            for row in BENCHMARKS[name](servers, options.rounds):
                print(f"  {row.measure}: {row.result}", file=sys.stderr)
                rows.append(row)
    print(markdown(rows))
    if charted := [row for row in rows if row.samples]:
        draw(charted, options.chart)
        print(f"The chart is in {options.chart}.", file=sys.stderr)


main()
