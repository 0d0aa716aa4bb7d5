"""A phone that scripts tap, and scripts for it. The taps are counted outside the database."""

from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent

import pytest

from onceward import Context, Fleet, Script, ScriptError, ToolError, tool
from onceward.tasks.handlers import TaskHandlers
from tests.support.cluster import key
from tests.support.rig import Crash

LEASE = 11
QUIET = 200

on_each_database = pytest.mark.parametrize("phone", ["sqlite", "postgresql"], indirect=True)

TAPS = """
def main(ctx, inputs):
    done = ctx.state or 0
    for x in range(done + 1, 4):
        ctx.call("tap", x=x)
        ctx.checkpoint(f"tapped {x}", x)
    return {"began_after": done}
"""


def body(text):
    """A script whose `main` has this body."""
    lines = dedent(text).strip("\n").split("\n")
    return "def main(ctx, inputs):\n" + "".join(f"    {line}\n" for line in lines)


def is_running(pid):
    """A zombie is not: in a container, nobody may ever reap it."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@contextmanager
def refused(code, reason=None):
    with pytest.raises(ScriptError) as caught:
        yield caught
    assert (caught.value.code, caught.value.reason) == (code, reason), caught.value


class Phone:
    def __init__(self, rig):
        self.rig, self.scripts = rig, rig.client.scripts
        self.taps, self.contexts = [], []
        self.on_tap = lambda x: None

        @tool
        def tap(ctx: Context, x: int) -> dict:
            self.taps.append(x)
            self.contexts.append(ctx)
            self.on_tap(x)
            return {"tapped": x}

        @tool(approval=True)
        def pay(cents: int) -> str:
            self.taps.append(f"paid {cents}")
            return "paid"

        @tool(recovery="read_only")
        def screen(size: int, binary: bool = False) -> str | bytes:
            if size < 0:
                raise ToolError("The screen is off.", code="screen_off")
            return b"\0\xff" * size if binary else "é" * size

        self.tap, self.tools = tap, [tap, pay, screen]

    def script(self, source=TAPS, **options):
        usual = {"target": "phone-1", "permissions": ["tap", "pay", "screen"]}
        return Script(source, **{**usual, "restart": "checkpoint", **options})

    def start(self, source=TAPS, **options):
        return self.scripts.start(self.script(source, **options), key=key()).script_id

    def node(self):
        """A new worker on the rig's own connections, whose statements are already compiled."""
        return TaskHandlers(Fleet([], script_tools=self.tools), self.rig.backend, "node")

    def execute(self, script_id, *, after=0, node=None):
        """Execute the latest run, until it ends or pauses."""
        if after:
            self.rig.advance(after)
        (node or self.node()).execute(self.scripts.status(script_id).run_id)
        return self.scripts.status(script_id)

    def run(self, source=TAPS, **options):
        return self.execute(self.start(source, **options))

    def crash(self, script_id, when):
        """The worker dies just after the first commit that leaves `when(status)` true."""
        node = self.node()

        def probe(point):
            if point.startswith("after commit") and when(self.scripts.status(script_id)):
                node.runtime.leave = lambda *_: None  # The dead record nothing late.
                raise Crash

        node.runtime.backend.database.probe = probe
        with pytest.raises(Crash):
            self.execute(script_id, node=node)
        node.runtime.backend.database.probe = lambda point: None

    def lost_at(self, kind, action, source=TAPS, **options):
        """Lose the worker once this record is durable, and have another take the run over."""
        script_id = self.start(source, **options)
        self.crash(script_id, lambda s: (s.evidence.kind, s.evidence.action) == (kind, action))
        return self.execute(script_id, after=LEASE)

    def lost_in_tap(self, source=TAPS, **options):
        """Lose the worker after the first tap has landed, and before its result is recorded."""
        script_id = self.start(source, **options)
        run_id = self.scripts.status(script_id).run_id
        self.rig.crash_at(self.node(), run_id, "after dispatch tap")
        self.rig.backend.database.probe = lambda point: None
        return self.execute(script_id, after=LEASE)

    def resume(self, script_id, **options):
        self.scripts.resume(script_id, key=key(), **options)
        return self.execute(script_id)

    def resolve(self, status, decision, **options):
        self.rig.client.resolve(status.run_id, status.held[0].id, decision, key=key(), **options)
        return self.execute(status.script_id)

    def approve(self, status):
        self.rig.client.approve(status.run_id, status.waits[0].id, key=key())
        return self.execute(status.script_id)

    def records(self, script_id):
        runs = self.scripts.status(script_id).runs
        return [record for run_id in runs for record in self.rig.data(run_id, "script/record")]
