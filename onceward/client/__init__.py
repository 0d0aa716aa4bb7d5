"""What a web backend calls. It needs no agent code and imports no model SDK."""
