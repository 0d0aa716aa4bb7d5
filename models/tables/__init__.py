"""The tables. `models.schema` gathers them on one metadata."""
