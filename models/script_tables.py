"""The tables of scripts."""
