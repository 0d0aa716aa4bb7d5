"""An effect that both engines' workers share: it lands in a file, and then its reply is slow."""

import os
import time
from pathlib import Path

ALLOWED = 20
"""Requests a second, at the provider that has a limit."""
LEDGER = "BENCHMARK_LEDGER"
HANG = "BENCHMARK_HANG"


def charge(order: str) -> str:
    with Path(os.environ[LEDGER]).open("a") as ledger:
        ledger.write(f"{order}\n")
    time.sleep(float(os.environ.get(HANG, 0)))
    return "charged"


def charges(ledger: Path) -> list[str]:
    return ledger.read_text().split() if ledger.exists() else []
