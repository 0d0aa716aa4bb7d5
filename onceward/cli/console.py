"""`onceward console`."""

import typer

app = typer.Typer()
