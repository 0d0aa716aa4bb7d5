"""Models served through Pydantic AI. Slow to import: reach them through `resolve_model`."""
