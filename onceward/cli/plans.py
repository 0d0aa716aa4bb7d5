"""`onceward plans`."""

import typer

app = typer.Typer(help="Read and decide proposed plans.")
