"""Every crash point of a script."""

import pytest

from onceward import Done, Fleet, NotDone, Script, tool
from tests.proof.sweep import sweep

pytestmark = [pytest.mark.timeout(600), pytest.mark.long]

TAP = 'def main(ctx, inputs): ctx.call("tap", by=inputs)'
SOURCE = """
def main(ctx, inputs):
    if ctx.state is None:
        ctx.checkpoint("begun", "before")
    if ctx.state == "before":
        ctx.call("tap", by=inputs)
        ctx.checkpoint("tapped", "after")
    return "done"
"""


@pytest.fixture
def taps():
    return []


@pytest.fixture
def swept(taps, database_url):
    def swept(scenario, **options):
        @tool
        def tap(by: str) -> None:
            taps.append(by)

        tap.reconciler(lambda by: Done() if by in taps else NotDone())
        fleet, effects = Fleet([], script_tools=[tap]), {"tap": lambda: len(taps)}
        sweep(fleet, scenario, database_url, reset=taps.clear, effects=effects, **options)

    return swept


def start(harness, name, restart, source=SOURCE):
    script = Script(source, inputs=name, target="phone", permissions=["tap"], restart=restart)
    return harness.client.scripts.start(script, key=name).script_id


def test_under_replay_a_script_completes_and_taps_once_whatever_the_fault(swept, taps):
    def scenario(harness):
        status = harness.client.scripts.wait(start(harness, "a", "replay", TAP), timeout=60)
        assert (status.status, taps) == ("completed", ["a"])

    swept(scenario)


def test_under_checkpoint_a_script_resumes_or_names_the_action_in_the_way(swept, taps):
    obstacles = set()

    def scenario(harness):
        scripts = harness.client.scripts
        status = scripts.wait(start(harness, "a", "checkpoint"), timeout=60)
        if status.status == "failed":
            obstacles.add(reason := status.obstacle and status.obstacle.reason)
            if reason == "no_checkpoint":
                assert taps == []
                return
            assert reason is None or (status.obstacle.action, taps) == (1, ["a"])
            scripts.resume(status.script_id, key="resume", state=reason and "after")
        assert (scripts.wait(status.script_id, timeout=60).status, taps) == ("completed", ["a"])

    swept(scenario)
    assert obstacles == {None, "no_checkpoint", "checkpoint_precedes_action"}


def test_a_stop_at_any_point_ends_the_script(swept):
    def scenario(harness):
        harness.client.scripts.wait(start(harness, "a", "replay", TAP), timeout=60)

    swept(scenario, stop=True)
