"""The shop's own Celery tasks."""

from celery import shared_task
from django.core.mail import send_mail

from onceward import Client
from shop.models import Order, Question

onceward = Client("nobody")  # It connects on first use, and is safe across threads and forks.


@shared_task
def mail_refund_notice(order_id):
    """An idempotent tool may queue this twice, so it checks first."""
    if Order.objects.filter(pk=order_id, refund_mailed=False).update(refund_mailed=True):
        customer = Order.objects.get(pk=order_id).customer
        send_mail("Your refund", f"We have refunded order {order_id}.", None, [customer.email])


def submit(question):
    """The key comes from the row, so submitting a question again starts nothing new."""
    receipt = onceward.for_owner(str(question.customer_id)).submit(
        "support", question.text, session="support", key=f"question-{question.pk}"
    )
    Question.objects.filter(pk=question.pk).update(run_id=receipt.run_id)


@shared_task
def submit_stragglers():
    """Run this every minute, for a web process that died between its commit and `submit`."""
    for question in Question.objects.filter(run_id=None).order_by("pk"):
        submit(question)
