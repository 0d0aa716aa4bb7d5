"""Messages, and what is asked of a language model, in no provider's format."""
