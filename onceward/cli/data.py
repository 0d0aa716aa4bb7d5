"""Commands that remove data."""

import typer

app = typer.Typer()
