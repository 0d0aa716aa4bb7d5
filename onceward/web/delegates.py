"""Routes for delegates. A child is also a run, so the routes for runs stop and approve it."""

from fastapi import APIRouter

from onceward.client.async_client import AsyncClient
from onceward.core.delegates.launches import Delegate, DelegateResult, Delivery
from onceward.web.common import Access


def add_routes(routes: APIRouter, access: Access) -> None:
    @routes.get("/runs/{run_id}/delegates")
    async def list_delegates(run_id: str, client: AsyncClient = access.client) -> list[Delegate]:
        return await client.delegates.list(run_id)

    @routes.get("/delegates/{child_id}")
    async def get_delegate(child_id: str, client: AsyncClient = access.client) -> Delegate:
        return await client.delegates.get(child_id)

    @routes.get("/delegates/{child_id}/result")
    async def get_delegate_result(
        child_id: str, delivery: Delivery = "auto", client: AsyncClient = access.client
    ) -> DelegateResult:
        return await client.delegates.result(child_id, delivery=delivery)
