"""Routes for plans."""

from fastapi import APIRouter

from onceward.web.common import Access


def add_routes(routes: APIRouter, access: Access) -> None:
    pass
