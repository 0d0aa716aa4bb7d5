"""Routes for delegates."""

from fastapi import APIRouter

from onceward.web.common import Access


def add_routes(routes: APIRouter, access: Access) -> None:
    pass
