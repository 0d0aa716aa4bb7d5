"""The agents of the OpenAI Agents SDK."""
