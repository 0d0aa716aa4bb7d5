"""Schedules: cron lines, their commands, and what clients see of them."""
