"""The command line."""

import logging
import os

import typer

from onceward.core.settings import load_settings

app = typer.Typer()


@app.command()
def migrate() -> None:
    from onceward.models.migrate import migrate

    migrate(load_settings().database_url)


@app.command()
def worker(fleet: str, concurrency: int = 32) -> None:
    from onceward.workers.worker import Worker

    logging.basicConfig(level=logging.INFO)
    Worker(fleet, load_settings(), concurrency=concurrency).run()
    os._exit(0)


def main() -> None:
    app()
