"""Language models, through Pydantic AI and the providers' SDKs."""
