"""The demo itself. Each claim is checked before it is printed."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import typer

from onceward.adapters.broker.client import Broker
from onceward.cli import common, display
from onceward.cli.demo import shop
from onceward.client.client import Client
from onceward.core.api.timeline import timeline
from onceward.core.api.views import Run
from onceward.core.engine.events import RunTakenOver, ToolResulted
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import OncewardError
from onceward.workers.dev.command import interruptible, is_ready
from onceward.workers.dev.stack import LocalStack

T = TypeVar("T")

APP = f"{shop.__name__}:fleet"
LEASE_SECONDS = 2
_PATIENCE_SECONDS = 60


class DemoFailed(OncewardError):
    code = "demo_failed"


def play() -> None:
    for name in [name for name in os.environ if name.upper().startswith("ONCEWARD_")]:
        del os.environ[name]
    with interruptible(), ExitStack() as closing:
        folder = closing.enter_context(tempfile.TemporaryDirectory(prefix="onceward-demo-"))
        demo = Demo(LocalStack(Path(folder), closing), closing)
        run_id = demo.crash()
        demo.duplicate(run_id)
        demo.stop()
        demo.spill()
        refunds = demo.records("refunds")
        _heading("Two workers, one SIGKILL, one duplicate.")
        demo.confirm(len(refunds) == 1, "The customer was refunded exactly once.")
    common.emit({"confirmed": demo.confirmed, "refunds": len(refunds)}, ())


class Demo:
    def __init__(self, stack: LocalStack, closing: ExitStack) -> None:
        self.confirmed: list[str] = []
        self._folder = stack.folder
        broker = "a private Redis" if stack.redis else "a broker made of files"
        _tell(f"Starting two workers on SQLite and {broker}. The model is scripted.", indent="")
        lease = str(LEASE_SECONDS)
        self._workers = [
            stack.start(name, "worker", APP, cwd=stack.folder, ONCEWARD_LEASE_SECONDS=lease)
            for name in ("worker-1", "worker-2")
        ]
        self._client = closing.enter_context(
            Client("customer", database_url=stack.database_url, broker_url=stack.broker_url)
        )
        self._broker = Broker(stack.broker_url)
        closing.callback(self._broker.close)
        for worker in self._workers:
            worker.wait_until(partial(is_ready, worker))

    def crash(self) -> str:
        _heading("1. A worker dies just after a refund lands")
        run_id = self._ask_for_refund()
        (landed, *_) = _until(lambda: self.records("refunds"), "the refund landed")
        (victim,) = (worker for worker in self._workers if worker.pid == landed["pid"])
        victim.kill()
        _tell(f"The shop paid $42. Before the worker could record that: kill -9 {victim.pid}")
        _tell(f"Another worker takes over, within {LEASE_SECONDS} s.\n")
        run = self._ended(run_id)
        events = self._client.events(run_id)
        entries = [
            replace(entry, text="by the second worker")
            if entry.type == RunTakenOver.type
            else entry
            for entry in timeline(events)
            if entry.tone != "quiet"
        ]
        if not common.wants_json():
            display.print_timeline(entries)
            common.say()
        sources = [result.source for result in self._results(run_id)]
        self.confirm(
            run.status == "completed" and sources == ["reconciler"],
            "The second worker looked the refund up instead of repeating it.",
        )
        self.confirm(len(self.records("refunds")) == 1, "The shop's own records hold one refund.")
        return run_id

    def duplicate(self, run_id: str) -> None:
        _heading("2. The same message arrives again")
        journal = self._client.events(run_id)
        self.confirm(
            self._ask_for_refund() == run_id, "From the client: same key, so the same receipt."
        )
        published = self._broker.publish([TurnWakeUp(run_id, "support")])
        _until(lambda: self._broker.depth("support") == 0, "a worker took the duplicate")
        self.confirm(
            published and self._client.events(run_id) == journal,
            "From the broker: the worker took it, and nothing ran.",
        )

    def stop(self) -> None:
        _heading("3. Stop, during the first of three emails")
        run_id = self._client.submit("mailer", "Send the newsletter", key="message-2").run_id
        _until(lambda: self.records("emails"), "the first email went out")
        self._client.stop(run_id, key="stop-1")
        run = self._ended(run_id)
        statuses = [result.status for result in self._results(run_id)]
        self.confirm(
            statuses == ["ok", "interrupted", "interrupted"],
            "The email in flight is recorded as sent, the other two as interrupted.",
        )
        self.confirm(
            run.status == "cancelled" and len(self.records("emails")) == 1,
            "The run is cancelled, and the shop's outbox holds one email.",
        )

    def spill(self) -> None:
        _heading("4. A tool returns too much for the model")
        run = self._ended(self._client.submit("analyst", "Export orders", key="message-3").run_id)
        export = shop.export_orders().encode()
        shown = sum(len(result.content.encode()) for result in self._results(run.id))
        self.confirm(
            len(run.artifacts) == 1 and shown < len(export) / 10,
            f"Of {len(export):,} bytes, the model got a receipt and a preview: {shown:,} bytes.",
        )
        (artifact,) = run.artifacts
        _until(lambda: list(self._folder.rglob(artifact.id)), "the spill reached the store")
        self.confirm(
            self._client.read_artifact(artifact.id) == export
            and artifact.sha256 == sha256(export).hexdigest(),
            f"The artifact store gives every byte back (SHA-256 {artifact.sha256[:12]}).",
        )

    def records(self, book: str) -> list[dict[str, Any]]:
        return shop.records(self._folder, book)

    def confirm(self, true: bool, claim: str) -> None:
        if not true:
            raise DemoFailed(f"This should be true, and is not: {claim}")
        self.confirmed.append(claim)
        _tell(f"{typer.style('✓', fg='green')} {claim}")

    def _ask_for_refund(self) -> str:
        return self._client.submit("support", "Please refund order 7", key="message-1").run_id

    def _ended(self, run_id: str) -> Run:
        _until(lambda: self._client.get(run_id).ended, "the run ended")
        return self._client.get(run_id)

    def _results(self, run_id: str) -> list[ToolResulted]:
        return [it.data for it in self._client.events(run_id) if isinstance(it.data, ToolResulted)]


def _until(condition: Callable[[], T], what: str) -> T:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise DemoFailed(f"This did not happen within {_PATIENCE_SECONDS} s: {what}.")
        time.sleep(0.02)
    return value


def _heading(text: str) -> None:
    _tell(typer.style(text, bold=True), indent="\n")


def _tell(text: str, indent: str = "   ") -> None:
    if not common.wants_json():
        typer.echo(indent + text)
