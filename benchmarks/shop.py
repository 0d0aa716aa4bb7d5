"""The agent of the real turn, as plain values that each engine wraps in its own way."""

from typing import Literal

MODELS = {"OpenAI": "openai-chat:gpt-4o", "Anthropic": "anthropic:claude-sonnet-4-6"}
SESSIONS, TURNS = 12, 8
QUESTION = "Chat: where is order 7?"
INSTRUCTIONS = "You are a shop's support agent. Look an order up before you speak of it. " * 12


def find_order(order: str) -> dict[str, object]:
    """Look up an order by its number."""
    return {"order": order, "status": "shipped", "cents": 4900, "items": ["kettle", "filter"]}


def track_parcel(order: str, carrier: Literal["post", "courier"]) -> str:
    """Say where an order's parcel is."""
    return f"The {carrier} has order {order}, and will bring it tomorrow."


def refund(order: str, cents: int, reason: str = "") -> str:
    """Pay back some or all of an order."""
    return "ok"


def send_email(to: str, subject: str, body: str, copies: list[str] | None = None) -> str:
    """Send an email to a customer."""
    return "ok"


def change_address(order: str, street: str, city: str, postcode: str, country: str) -> str:
    """Change where an order goes, if it has not left."""
    return "ok"


def search_help(query: str, limit: int = 5) -> str:
    """Search the help pages."""
    return "ok"


def open_ticket(title: str, urgency: Literal["low", "normal", "high"] = "normal") -> str:
    """Hand a problem to a person."""
    return "ok"


def issue_voucher(customer: str, cents: int, days: int = 90) -> str:
    """Give a customer a voucher."""
    return "ok"


TOOLS = (
    find_order,
    track_parcel,
    refund,
    send_email,
    change_address,
    search_help,
    open_ticket,
    issue_voucher,
)


def on_end(_: object) -> None:
    """Where an application would push a notification."""
