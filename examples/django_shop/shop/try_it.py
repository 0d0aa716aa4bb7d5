"""Plays a customer who asks twice for one refund: `python -m shop.try_it`."""

import django

django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.test import Client as Browser  # noqa: E402

from shop.models import Order, Question  # noqa: E402
from shop.tasks import onceward  # noqa: E402

customer, _ = User.objects.get_or_create(username="customer", email="customer@example.com")
Order.objects.create(customer=customer, cents=1999)
browser = Browser()
browser.force_login(customer)

for _ in range(2):
    asked = browser.post("/questions", {"text": "Please refund my order."}).json()["id"]
    onceward.for_owner(str(customer.pk)).wait(str(Question.objects.get(pk=asked).run_id), 60)
    print(browser.get(f"/questions/{asked}").json()["text"])
