"""`onceward delegates`."""

import typer

app = typer.Typer(help="Read what child agents handed back.")
