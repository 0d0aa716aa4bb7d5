"""Tickets: the tools of supervisors and assignees, and an assignment's driver."""
