import asyncio
import shutil
from uuid import uuid4

import pytest
import sqlalchemy as sa

from onceward import AsyncClient, NotFound
from onceward.models.cleanup.removal import BATCH
from onceward.models.engine import store_folders
from onceward.models.schema import metadata
from onceward.models.tables.engine import COMMANDS
from onceward.testing.faults import Crash
from tests.data.parts import (
    TALKER,
    attached,
    contents,
    files_with,
    fill_owner,
    fill_session,
    import_turns,
    office,
    run_ids,
    tables_with,
    wire,
)
from tests.delegates.family import Family, helper, lead_of, settle
from tests.support.cluster import key
from tests.tickets.desk import refused
from tests.turns.parts import LEASE, Act, acting, at

SECRET = "SECRET"
FLEET_TABLES = {"onceward_workers", "onceward_cooldowns", "onceward_tool_sets"}
FLEET_TABLES |= {"onceward_gates", "onceward_gate_passes", "onceward_spend"}  # See tests/tenants.
TABLES_OF_UNFINISHED_RUNS = {"onceward_waits", "onceward_gate_queue", "onceward_script_targets"}


def assert_only_tombstones_were_added(rig, before):
    after = contents(rig)
    added = after.pop("onceward_commands") - before["onceward_commands"]
    assert after == {name: rows for name, rows in before.items() if name != "onceward_commands"}
    assert before["onceward_commands"] <= contents(rig)["onceward_commands"]
    assert {
        (it.digest, it.owner, it.key, it.session_id, it.run_id, it.receipt) for it in added
    } == {("", None, None, None, None, None)}


def test_erasing_an_owner_leaves_no_trace_in_any_table_and_spares_others(store, rig):
    node, erased = office(rig), rig.client.for_owner("mallory")
    fill_owner(rig, node, erased, SECRET)
    # A new table must be filled by `fill_owner`, or be named here as holding nothing of an owner.
    assert set(contents(rig)) == set(metadata.tables) - FLEET_TABLES - TABLES_OF_UNFINISHED_RUNS
    assert files_with(store, SECRET)
    theirs = contents(rig)
    fill_session(rig, node, rig.client, f"{SECRET} chat".lower(), "kept")
    others = {name: rows - theirs.get(name, set()) for name, rows in contents(rig).items()}
    others = {
        name: {row for row in rows if getattr(row, "run_id", None) not in ids(theirs)}
        for name, rows in others.items()
    }

    removed = erased.erase_owner()

    assert (removed.runs, removed.plans, removed.tickets, removed.refusals) == (9, 2, 2, 2)
    assert tables_with(rig, SECRET) == tables_with(rig, "mallory") == set()
    assert files_with(store, SECRET) == []
    assert files_with(store, "kept")
    assert_only_tombstones_were_added(rig, {name: rows for name, rows in others.items() if rows})


def ids(tables):
    return {run.id for run in tables["onceward_runs"]}


def test_erasing_a_session_takes_all_it_launched_and_can_be_cut_short_anywhere(store, rig):
    node = office(rig)
    rig.run(TALKER, session="other")
    before = contents(rig)
    fill_session(rig, node, rig.client, f"{SECRET} chat", SECRET)
    commits = []

    def die_one_commit_later_each_time(point):
        if point.startswith("after commit"):
            commits.append(point)
            if len(commits) > attempt:
                raise Crash

    rig.client._scope.backend.database.probe = die_one_commit_later_each_time
    for attempt in range(50):  # noqa: B007
        commits.clear()
        try:
            rig.client.erase_session(f"{SECRET} chat")
            break
        except Crash:
            continue
    assert 2 < attempt < 49
    assert (tables_with(rig, SECRET), files_with(store, SECRET)) == (set(), [])
    assert_only_tombstones_were_added(rig, before)


def test_a_session_of_several_batches_is_erased_and_its_name_starts_afresh(any_rig):
    rig = any_rig
    import_turns(rig.client, "s", BATCH + 1)
    assert rig.client.for_owner("bob").erase_session("s").runs == 0
    assert rig.client.erase_session("s").runs == BATCH + 1
    run = rig.run(TALKER, session="s")
    assert (run.status, rig.types(run.id)[0]) == ("completed", "session/created")


def test_an_erased_message_never_runs_again_by_either_way_in(rig):
    node, erased = rig.node(TALKER), rig.client.for_owner("mallory")
    message = wire("turn", "mallory", run_id=str(uuid4()), agent="talker", text="go")
    node.record("turn", message)
    erased.submit("talker", "go", key="plain")
    settle(rig, node)
    erased.erase_owner()
    refused("erased", node.record, "turn", message)
    refused("erased", erased.submit, "talker", "go", key="plain")
    refused("erased", erased.submit, "talker", "other words", key=message["key"])
    assert (run_ids(rig), tables_with(rig, "mallory")) == (set(), set())
    assert rig.client.submit("talker", "go", key="plain")


def test_erasure_spares_another_owners_stop_that_names_the_same_run(any_rig):
    rig = any_rig
    run = rig.run(TALKER, session="s")
    rig.node().record("stop", wire("stop", "bob", run_id=run.id))
    rig.client.erase_session("s")
    assert tables_with(rig, "bob") == {"onceward_commands", "onceward_early_stops"}


def test_unfinished_runs_are_named_and_nothing_changes_unless_they_are_to_be_stopped(rig):
    family = Family(rig, lead_of(helper()), session="s")
    before = contents(rig)
    for error in (
        refused("unfinished_runs", rig.client.erase_session, "s"),
        refused("unfinished_runs", rig.client.erase_owner),
    ):
        assert family.parent_id in error.message
        assert f"{family.child_id} (queued)" in error.message
    assert contents(rig) == before
    refused("unfinished_runs", rig.client.erase_session, "s", stop=True)
    assert family.finish().parent.status == "cancelled"
    assert rig.client.erase_session("s", stop=True).runs == 2


def test_an_unknown_effect_is_not_erased_until_a_person_has_decided(rig):
    act = Act()
    agent = acting(act)
    run_id = rig.crash(agent, "after dispatch act", session="s")
    rig.resume(agent, run_id, after=LEASE)
    refused("unfinished_runs", rig.client.erase_owner, stop=True)
    settle(rig, rig.node(agent))
    assert "unknown" in refused("unfinished_runs", rig.client.erase_owner, stop=True).message
    rig.client.resolve(run_id, rig.client.get(run_id).held[0].id, "abandon", key=key())
    settle(rig, rig.node(agent))
    assert (rig.client.erase_owner().runs, len(act.calls)) == (1, 1)


def test_a_turn_accepted_during_an_erasure_is_kept_whole(rig):
    rig.run(TALKER, session="s")
    late = []
    backend = rig.client._scope.backend
    commit = backend.commit

    def submit_first(name, work):
        if name == "erase" and not late:
            late.append(rig.submit(TALKER, session="s"))
        return commit(name, work)

    backend.commit = submit_first
    assert "during the erasure" in refused("unfinished_runs", rig.client.erase_session, "s").message
    assert rig.resume(TALKER, late[0]).status == "completed"


@pytest.mark.parametrize("point", ["before store write", "after store write"])
def test_a_spill_that_is_moving_deletes_what_it_wrote(store, rig, point):
    store.mkdir()
    run = rig.run(TALKER, session="s", attachments=attached(SECRET))
    node = rig.node(TALKER)
    at(node, point, lambda: refused("spill_in_flight", rig.client.erase_session, "s"))
    assert rig.do_chores(node) == ["erased meanwhile"]
    assert (files_with(store, SECRET), set(contents(rig))) == ([], {"onceward_commands"})
    with pytest.raises(NotFound):
        rig.client.read_artifact(run.artifacts[0].id)


def test_bytes_that_a_dying_worker_wrote_after_the_erasure_are_on_record(store, rig):
    store.mkdir()
    rig.run(TALKER, session="s", attachments=attached(SECRET))
    node = rig.node(TALKER)
    target = node.runtime.backend.store
    write = target.write

    def land_late_and_die(run_id, name, chunks):
        read = list(chunks)
        refused("spill_in_flight", rig.client.erase_session, "s")
        write(run_id, name, read)
        raise Crash

    target.write = land_late_and_die
    with pytest.raises(Crash):
        rig.do_chores(node)
    assert files_with(store, SECRET)
    rig.advance(store_folders.WRITE_SECONDS)
    rig.client.erase_session("s")
    assert (files_with(store, SECRET), set(contents(rig))) == ([], {"onceward_commands"})


def test_a_machine_without_the_stores_directory_does_not_pass_for_having_erased(store, any_rig):
    rig = any_rig
    rig.run(TALKER, session="s", attachments=attached(SECRET))
    rig.do_chores(rig.node(TALKER))
    unmounted = shutil.move(store, store.with_name("elsewhere"))
    assert "Repeat" in refused("store_unavailable", rig.client.erase_owner).message
    shutil.move(unmounted, store)
    rig.client.erase_owner()
    assert files_with(store, SECRET) == []


def test_the_async_client_erases(any_rig):
    rig, urls = any_rig, any_rig.settings.model_dump(include={"database_url", "broker_url"})
    rig.run(TALKER, session="s")
    rig.run(TALKER)

    async def erase():
        async with AsyncClient("alice", **urls) as client:
            return [(await client.erase_session("s")).runs, (await client.erase_owner()).runs]

    assert asyncio.run(erase()) == [1, 1]
    assert rig.rows(sa.select(COMMANDS.c.owner).distinct()) == [(None,)]
