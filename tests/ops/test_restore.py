"""What docs/operations.md says of a restore."""

import sqlite3
from contextlib import closing

import pytest

from onceward import Agent, Context, tool
from onceward.testing import Call, ScriptedModel


def copy(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


@pytest.mark.parametrize("stopped", [False, True])
def test_a_restored_run_repeats_later_effects_under_the_same_key_unless_it_is_stopped(
    stopped, sqlite_rig, tmp_path
):
    rig, keys = sqlite_rig, []

    @tool
    def send(ctx: Context) -> str:
        keys.append(ctx.effect_key)
        return "sent"

    agent = Agent("mail", model=ScriptedModel([Call(send), "Sent."]), tools=[send])
    run_id = rig.submit(agent)
    copy(rig.backend.database.path, tmp_path / "backup")
    assert rig.resume(agent, run_id).status == "completed"
    copy(tmp_path / "backup", rig.backend.database.path)

    if stopped:
        rig.stop(run_id)
    assert rig.resume(agent, run_id).status == ("cancelled" if stopped else "completed")
    assert keys == [keys[0]] * (1 if stopped else 2)
