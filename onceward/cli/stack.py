"""Commands that set things up or start servers."""

import logging
import os
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli.common import command, emit, note, settings, warn

if TYPE_CHECKING:
    from onceward.workers.dev import DevStack

app = typer.Typer()


@command(app)
def migrate() -> None:
    """Create the tables, or bring them up to date."""
    from onceward.models.migrate import migrate

    changed = migrate(settings().database_url)
    emit({"changed": changed}, f"The database is {'now' if changed else 'already'} up to date.")


@command(app, urls=False)
def demo() -> None:
    """Kill a worker in the middle of a refund, and see one refund."""
    from onceward.cli.demo.scenes import play

    play()


@command(app, urls=False)
def dev(
    fleet: Annotated[str, typer.Argument(metavar="APP", help="The fleet, as module:attribute.")],
    flower_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 5555, or another if it is taken.")
    ] = None,
) -> None:
    """Run SQLite, a broker, a worker and Flower, with no settings."""
    from onceward.workers.dev import URL_VARIABLES, run_dev

    if ignored := [name for name in URL_VARIABLES if os.environ.get(name)]:
        advice = f"To reach this stack from another terminal, first run: unset {' '.join(ignored)}"
        warn("settings_ignored", f"`dev` uses its own database, broker and store. {advice}")
    raise typer.Exit(run_dev(fleet, flower_port=flower_port, on_ready=_announce, on_log=note))


def _announce(stack: "DevStack") -> None:
    text = f"""
Onceward is running. Ctrl-C stops it.
  Agents    {", ".join(stack.agents)}
  Flower    {stack.flower_url}
  Database  {stack.database_url}
  Broker    {stack.broker_url}
  Logs      {stack.logs}

In this folder, `onceward` and `Client(owner)` need no settings. From another terminal:
  onceward submit {next(iter(stack.agents), "AGENT")} "Hello" --wait
"""
    emit(stack, text)


@command(app)
def flower(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 5555,
    address: Annotated[
        str, typer.Option(help="Any but loopback needs ONCEWARD_FLOWER_AUTH=user:password.")
    ] = "127.0.0.1",
) -> None:
    """Watch the fleet's tasks in Flower, read-only."""
    from onceward.workers.flower import log, run_flower

    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    credentials = os.environ.get("ONCEWARD_FLOWER_AUTH")
    run_flower(settings().broker_url, port=port, address=address, basic_auth=credentials)
