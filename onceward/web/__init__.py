"""Onceward over HTTP. It needs the extra `web`."""

from onceward.web.routing import router

__all__ = ["router"]
