"""Run turns under crashes, freezes and outages, and check that no effect was repeated."""

import shutil
import signal
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from tests.chaos.managed_stage import ManagedStage
from tests.chaos.run import Chaos
from tests.chaos.stage import Stage
from tests.chaos.workloads import load_workloads


def main(
    turns: Annotated[int, typer.Option(min=1)] = 1000,
    faults: Annotated[int, typer.Option(min=0)] = 18,
    seed: int = 1,
    workers: Annotated[int, typer.Option(min=1, max=16)] = 3,
    workload: Annotated[list[str] | None, typer.Option(help="Play only these.")] = None,
    managed: Annotated[
        bool, typer.Option(help="Use a standby and Sentinel, and fail over.")
    ] = False,
    released: Annotated[
        float,
        typer.Option(min=0, max=1, help="The share of it with a worker of the first release."),
    ] = 0,
):
    """Run turns under crashes, freezes and outages, and check that no effect was repeated."""
    if not set(workload or ()) <= (known := load_workloads().keys()):
        raise typer.BadParameter(f"choose from {', '.join(known)}", param_hint="--workload")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are removed.
    folder = Path(tempfile.mkdtemp(prefix="onceward-chaos-"))
    chaos = Chaos(
        turns=turns,
        faults=faults,
        seed=seed,
        workers=workers,
        only=workload,
        released=released,
        stage=ManagedStage if managed else Stage,
    )
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=2) as progress:
        bars = progress.add_task("Turns", total=turns), progress.add_task("Faults", total=faults)

        def show(*counts):
            for bar, count in zip(bars, counts, strict=True):
                progress.update(bar, completed=count)

        verdict = chaos.run(folder, show)
    print(verdict)
    if not verdict.passed:
        print(f"The workers' logs are in {folder}.")
        raise typer.Exit(1)
    shutil.rmtree(folder)


typer.run(main)
