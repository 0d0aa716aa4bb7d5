"""`onceward scripts`."""

import typer

app = typer.Typer(help="Start, watch and resume scripts.")
