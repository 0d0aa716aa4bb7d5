"""What Onceward's workers load: `onceward worker shop.agents:fleet`."""

from contextlib import contextmanager
from uuid import UUID

import django
from django.db import close_old_connections, transaction

from onceward import Agent, Context, Fleet, ToolError, tool
from onceward.testing import Call, ScriptedModel


@tool(recovery="idempotent")
def refund_latest_order(ctx: Context) -> str:
    """Refund the customer's latest order."""
    # Models can be imported only once `on_start` has set Django up.
    from shop.models import Order
    from shop.tasks import mail_refund_notice

    with transaction.atomic():
        orders = Order.objects.select_for_update().filter(customer_id=ctx.owner)
        # An earlier attempt may have got this far, and a newer order may have come since.
        order = orders.filter(refund_key=ctx.effect_key).first() or orders.last()
        if order is None or order.refund_key not in (None, UUID(ctx.effect_key)):
            raise ToolError("There is no order to refund.")
        order.refund_key = ctx.effect_key
        order.save(update_fields=["refund_key"])
    mail_refund_notice.delay(order.pk)
    return f"Refunded {order.cents} cents for order {order.pk}."


@contextmanager
def like_a_request(ctx: Context):
    """Tools run on threads that live long, so tidy their connections as Django does a view's."""
    close_old_connections()
    try:
        yield
    finally:
        close_old_connections()


def repeat_the_result(request):
    return request.messages[-1].parts[0].content


support = Agent(
    "support",
    model=ScriptedModel([Call(refund_latest_order), repeat_the_result]),  # Or a model's name.
    tools=[refund_latest_order],
)
fleet = Fleet([support], on_start=django.setup, around_tool=like_a_request)
