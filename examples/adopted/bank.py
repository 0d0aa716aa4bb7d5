"""A file stands in for the payment service."""

import os
import time
from pathlib import Path

from onceward import Done, NotDone

LEDGER = Path(os.environ.get("SHOP_LEDGER", "refunds.txt"))


def pay_back(order: str) -> str:
    with LEDGER.open("a") as file:
        file.write(f"{order}\n")
    time.sleep(2)  # It has happened, and the reply is still on its way. Try `kill -9` now.
    return f"Refunded order {order}."


def find_refund(order: str) -> Done | NotDone:
    is_paid = LEDGER.exists() and order in LEDGER.read_text().splitlines()
    return Done(f"Refunded order {order}.") if is_paid else NotDone()
