"""Onceward over HTTP. It needs the extra `web`."""

from onceward.core.api.staff import Staff
from onceward.web.chat.routing import chat_router
from onceward.web.routing import router
from onceward.web.staff import staff_router

__all__ = ["Staff", "chat_router", "router", "staff_router"]
