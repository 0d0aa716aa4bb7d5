"""The agents that LangChain's `create_agent` makes."""
