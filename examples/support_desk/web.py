"""The web backend: routes for customers, routes for staff, and the bank's webhook."""

import hmac
import os
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import FastAPI, Header, HTTPException
from pydantic import BaseModel

from onceward import AsyncClient, Conflict, NotFound
from onceward.web import Staff, router, staff_router

# Put your own sign-in in the place of these two.
CUSTOMERS = {"ann": "acme:ann", "bob": "globex:bob"}
STAFF = {"sam": Staff("sam", prefix="acme:"), "gil": Staff("gil", prefix="globex:")}
BANK_SECRET = os.environ["DESK_BANK_SECRET"]

client = AsyncClient("desk")


def customer(user: Annotated[str, Header()] = "") -> str:
    if user not in CUSTOMERS:
        raise HTTPException(401)
    return CUSTOMERS[user]


def staff(user: Annotated[str, Header()] = "") -> Staff:
    if user not in STAFF:
        raise HTTPException(403)
    return STAFF[user]


def nobody() -> str:
    raise HTTPException(403, "Staff decide this.")


@asynccontextmanager
async def lifespan(_: FastAPI):
    for name in ("acme", "globex"):
        await client.for_owner(f"{name}:staff").schedules.put(
            "digest",
            "0 8 * * *",
            workflow="digest",
            arguments={"name": name},
            priority="low",
            key="digest-1",
        )
    yield
    await client.close()


app = FastAPI(lifespan=lifespan)
customers = router(client, owner=customer, agents=["support"], decider=nobody, allow=["answer"])
app.include_router(customers, prefix="/api")
app.include_router(staff_router(client, staff=staff), prefix="/staff")


class Payout(BaseModel):
    reference: str
    owner: str
    order: str
    cents: int


@app.post("/bank")
async def payout_landed(payout: Payout, secret: Annotated[str, Header()] = "") -> None:
    """The bank may call twice, or before the tool has returned. The keys make that harmless."""
    if not hmac.compare_digest(secret.encode(), BANK_SECRET.encode()):
        raise HTTPException(403)
    theirs, key = client.for_owner(payout.owner), payout.reference
    try:
        await theirs.complete(key, f"Paid {payout.cents} cents.", key=f"paid-{key}")
    except (NotFound, Conflict) as error:
        raise HTTPException(409, error.message) from None
    await theirs.workflows.start("follow_up", {"order": payout.order}, key=f"follow-up-{key}")
