"""Logs, metrics, spans, health, Flower and `doctor`."""
