"""What starting freezes, and what it refuses."""

import pickle
from dataclasses import replace

import pytest
import sqlalchemy as sa

from onceward import IdempotencyConflict, InvalidCommand, Limits
from onceward.core.definitions.agents import AGENT_NAME
from onceward.core.scripts.programs import QUEUE, Script, freeze
from onceward.models.engine import workers
from onceward.models.engine.workers import Presence
from onceward.models.schema import metadata
from tests.scripts.phone import TAPS, body, on_each_database, refused
from tests.support.cluster import key

CAFE = 'def main(ctx, inputs):\n    return """café\n"""\n'


def stored_text(rig):
    return " ".join(str(rig.rows(sa.select(table))) for table in metadata.tables.values())


def announce(rig, name, agents):
    presence = Presence(name=name, agents=agents, slots=1, busy=0, state="serving")
    rig.backend.commit("test", lambda tx: workers.announce(tx, presence, 600))


@on_each_database
def test_starting_freezes_the_program_as_revision_one_at_action_zero(phone):
    inputs = {"to": ["a\0b"]}
    script = phone.script("def go(ctx, inputs): return inputs", inputs=inputs, entry="go")
    started = phone.scripts.start(script, key="k")
    inputs["to"].append("later")
    status = phone.scripts.status(started.script_id)
    assert (started.revision, started.action, started.status) == (1, 0, "accepted")
    assert (status.revision, status.action, status.status) == (1, 0, "queued")
    assert status.hash == started.hash == phone.records(started.script_id)[0].value
    assert phone.execute(started.script_id).status == "completed"
    assert phone.scripts.result(started.script_id) == {"to": ["a\0b"]}


def test_the_hash_covers_every_part_of_the_program():
    script = Script(TAPS + "def other(ctx, inputs): pass", permissions=["a", "b"])
    changes = [
        {"name": "other"},
        {"source": TAPS},
        {"entry": "other"},
        {"inputs": {"a": 1}},
        {"target": "other"},
        {"permissions": ["a"]},
        {"restart": "replay"},
        {"limits": Limits(seconds=1)},
    ]
    hashes = {freeze(replace(script, **change)).hash for change in [{}, *changes]}
    assert len(hashes) == len(changes) + 1
    assert freeze(replace(script, permissions=("b", "a", "b"))).hash == freeze(script).hash


def test_a_key_starts_one_script(phone):
    first = phone.scripts.start(phone.script(), key="k")
    assert phone.scripts.start(phone.script(), key="k") == first
    with pytest.raises(IdempotencyConflict):
        phone.scripts.start(phone.script(target="phone-2"), key="k")
    assert len(phone.rig.client.runs()) == 1


@pytest.mark.parametrize("restart", ["never", "checkpoint", "replay"])
def test_the_source_outlives_the_run_only_under_a_policy_that_resumes(phone, restart):
    script_id = phone.start(body("pass  # a secret recipe"), restart=restart)
    assert "a secret recipe" in stored_text(phone.rig)
    assert phone.execute(script_id).status == "completed"
    assert ("a secret recipe" in stored_text(phone.rig)) == (restart != "never")


@on_each_database
def test_a_fleet_that_offers_scripts_no_tools_refuses_to_start_one(phone):
    rig = phone.rig
    assert rig.node().agents == []
    announce(rig, "plain", ["support"])
    with refused("scripts_disabled"):
        phone.scripts.start(phone.script(), key="k")
    assert (rig.client.runs(), phone.scripts.runtime().available) == ([], False)

    announce(rig, "opted in", phone.node().agents)
    started = phone.scripts.start(phone.script(permissions=[]), key="k")
    assert rig.node().execute(started.run_id) == "left to other workers"
    assert (phone.scripts.runtime().available, phone.scripts.runtime().workers) == (True, 1)


def test_no_agent_can_be_named_as_the_queue_of_scripts():
    assert not AGENT_NAME.fullmatch(QUEUE)


def test_a_script_waits_visibly_for_a_worker_that_has_its_tools(phone):
    status = phone.run(permissions=["tap", "swipe"])
    assert status.status == "queued"
    assert "swipe" in status.waits[0].data["reason"]


def test_a_syntax_error_names_its_line_before_anything_is_stored(phone):
    before = stored_text(phone.rig)
    with refused("invalid_script") as caught:
        phone.start("def main(ctx, inputs):\n    x = 1\n    if x\n")
    assert "line 3" in str(caught.value)
    assert isinstance(caught.value, InvalidCommand)
    assert pickle.loads(pickle.dumps(caught.value)).failure == caught.value.failure
    assert stored_text(phone.rig) == before


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (Script(""), "no entry point"),
        (Script(TAPS, entry="go"), "def go(ctx, inputs)"),
        (Script("def main(ctx): pass"), "line 1"),
        (Script("def main(ctx, inputs, *, more): pass"), "line 1"),
        (Script("async def main(ctx, inputs): pass"), "plain"),
        (Script(TAPS + "return 1"), "line 8"),
        (Script("\n\0"), "Line 2"),
        (Script("x = " + "-" * 100_000 + "1"), "nests too deeply"),
        (Script(TAPS + "# \ud800"), "surrogate"),
        (Script(CAFE.encode("latin-1")), "Save it as UTF-8"),
        (Script(CAFE.encode("utf-16")), "Save it as UTF-8"),
        (Script(b"# coding: rot13\n"), "Save it as UTF-8"),
        (Script(7), "text or bytes"),
        (TAPS, "Script(source)"),
        (Script(TAPS, language="lua"), "language"),
        (Script(TAPS, restart="always"), "restart"),
        (Script(TAPS, permissions="tap"), "permissions"),
        (Script(TAPS, target=""), "target"),
        (Script(TAPS, inputs={"at": object()}), "inputs"),
        (Script("steps: list = []\ndef helper(): pass"), "no entry point"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_malformed_script_is_invalid(script, said):
    with refused("invalid_script") as caught:
        freeze(script)
    assert said in caught.value.message


def test_an_oversized_source_is_refused():
    with refused("input_too_large"):
        freeze(Script(TAPS + "#" * 2**20))


@pytest.mark.parametrize(
    "script",
    [
        {"steps": []},
        Script({"name": "a", "steps": [{"tap": 1}]}),
        Script('{\n  "name": "a",\n  "steps": [{"tap": true}]\n}'),
        Script("---\nname: a\nsteps:\n  - tap: {x: 1}\n"),
        Script(b"\xef\xbb\xbfsteps: []\r\n"),
    ],
)
def test_the_step_list_form_is_refused_by_name(phone, script):
    with refused("script_format_removed"):
        phone.scripts.start(script, key=key())


@pytest.mark.parametrize(
    "saved",
    [
        CAFE.encode(),
        CAFE.encode("utf-8-sig"),
        CAFE.replace("\n", "\r\n").encode("utf-8-sig"),
        CAFE.replace("\n", "\r").encode(),
        "\ufeff" + CAFE.replace("\n", "\r\n"),
    ],
)
def test_a_script_is_the_same_however_an_editor_saved_it(saved):
    assert freeze(Script(saved)).hash == freeze(Script(CAFE)).hash


def test_a_declared_encoding_is_honoured(phone):
    status = phone.run(f"# coding: cp1252\n{CAFE}".encode("cp1252"))
    assert phone.scripts.result(status.script_id) == "café\n"


@pytest.mark.parametrize("filler", ["# a comment\n" * 1000, "try: pass\nfinally: pass\n"], ids=len)
def test_a_source_that_is_checked_in_another_process_is_judged_alike(phone, filler):
    lines = filler.count("\n")
    for source, problem in [("é = (", f"line {lines + 1}"), ("x = 1", "no entry point")]:
        with pytest.raises(InvalidCommand, match=problem):
            phone.start(filler + source)
    assert phone.run(filler + TAPS).status == "completed"
