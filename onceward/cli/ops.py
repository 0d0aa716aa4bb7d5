"""Commands that run and check the fleet."""

import logging
import os
from typing import Annotated

import typer

from onceward.cli.common import command, settings

app = typer.Typer()


@command(app)
def worker(
    fleet: Annotated[str, typer.Argument(metavar="APP", help="The fleet, as module:attribute.")],
    concurrency: Annotated[int, typer.Option(help="How many turns to run at once.")] = 32,
    agent: Annotated[
        list[str] | None, typer.Option(help="Serve this agent alone. May be repeated.")
    ] = None,
) -> None:
    """Run a whole node: turns, stops, spills and sweeping."""
    from onceward.workers.worker import Worker

    logging.basicConfig(level=logging.INFO)
    Worker(fleet, settings(), concurrency=concurrency, agents=agent or ()).run()
    # A tool that never returns would otherwise keep the process alive.
    os._exit(0)
