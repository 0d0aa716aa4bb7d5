from django.conf import settings
from django.db import models


class Order(models.Model):
    customer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    cents = models.PositiveIntegerField()
    refund_key = models.UUIDField(null=True, unique=True)
    """The effect that refunded it. A second attempt at that effect finds its own key here."""
    refund_mailed = models.BooleanField(default=False)


class Question(models.Model):
    """A customer's message. With no `run_id`, Onceward may not have heard of it yet."""

    customer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    text = models.TextField()
    run_id = models.UUIDField(null=True)
