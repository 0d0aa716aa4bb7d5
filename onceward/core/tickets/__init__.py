"""Tickets: work under contracts, which a supervisor hands to assignees."""
