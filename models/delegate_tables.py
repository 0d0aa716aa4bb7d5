"""The tables of delegates."""
