"""The console: pages on which an operator decides what needs a person, for every owner."""
