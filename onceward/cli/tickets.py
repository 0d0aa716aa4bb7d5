"""`onceward tickets`."""

import typer

app = typer.Typer(help="Track and decide supervised work.")
