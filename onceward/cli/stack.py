"""Commands that set things up or start servers."""

import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli.common import command, emit, note, settings, warn
from onceward.core.errors import InvalidCommand

if TYPE_CHECKING:
    from onceward.workers.dev.command import DevStack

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
    fleet: Annotated[
        str | None,
        typer.Argument(
            metavar="APP", envvar="ONCEWARD_APP", help="The fleet, as module:attribute."
        ),
    ] = None,
    env_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="In place of .env. /dev/null gives none."),
    ] = None,
    reload: Annotated[
        bool, typer.Option(help="Replace the worker when a .py file or .env is saved.")
    ] = True,
    watch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN", help="Reload for these too, as in '*.md'. May be repeated."
        ),
    ] = None,
    flower_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 5555, or another if it is taken.")
    ] = None,
) -> None:
    """Run SQLite, a broker, a worker, Flower and the console. It reads .env, and reloads code."""
    from onceward.workers.dev.command import run_dev
    from onceward.workers.dev.env_file import DEFAULT_ENV_FILE, read_env_file
    from onceward.workers.dev.reloading import Terminal
    from onceward.workers.dev.stack import URL_VARIABLES

    env_file = env_file or DEFAULT_ENV_FILE
    if not (fleet := fleet or read_env_file(env_file).variables.get("ONCEWARD_APP")):
        raise InvalidCommand(
            "Name the fleet, as in `onceward dev shop:fleet`, or set ONCEWARD_APP.",
            code="invalid_usage",
        )
    if not all(Path(pattern).parts for pattern in watch or ()):
        raise InvalidCommand("--watch takes a pattern, such as '*.md'.", code="invalid_usage")
    if ignored := [name for name in URL_VARIABLES if os.environ.get(name)]:
        advice = f"To reach this stack from another terminal, first run: unset {' '.join(ignored)}"
        warn("settings_ignored", f"`dev` uses its own database, broker and store. {advice}")
    status = run_dev(
        fleet,
        flower_port=flower_port,
        env_file=env_file,
        reload=reload,
        patterns=watch or (),
        on_ready=_announce,
        terminal=Terminal(note=note, warn=warn),
    )
    raise typer.Exit(status)


def _announce(stack: "DevStack") -> None:
    token = stack.console_token or "your ONCEWARD_CONSOLE_TOKEN"
    console = stack.console_url and f"{stack.console_url}  (sign in with {token})"
    text = f"""
Onceward is running. {"Saving your code reloads it. " if stack.reloads else ""}Ctrl-C stops it.
  Agents    {", ".join(stack.agents)}
  Settings  {f"the environment, then {stack.env_file}" if stack.env_file else "the environment"}
  Console   {console or "needs the extra `web`"}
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
    from onceward.workers.monitoring.flower import log, run_flower

    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    credentials = os.environ.get("ONCEWARD_FLOWER_AUTH")
    run_flower(settings().broker_url, port=port, address=address, basic_auth=credentials)
