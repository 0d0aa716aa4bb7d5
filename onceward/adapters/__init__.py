"""The outside world: the broker, artifact stores, model providers and MCP servers."""
