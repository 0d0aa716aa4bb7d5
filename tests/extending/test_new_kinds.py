"""A kind of run, a kind of wait and a need that are added from outside the engine."""

import html
import json
from dataclasses import dataclass
from uuid import uuid4

import pytest
from pydantic import BaseModel

from onceward.cli import display
from onceward.core.conversation.messages import Message, Text
from onceward.core.engine import needs, waits
from onceward.core.engine.events import ToolCalled
from onceward.core.engine.moves import end
from onceward.core.engine.runs import RunConfig, RunSpec
from onceward.core.limits import DEFAULT_LIMITS
from onceward.models.engine import runs
from onceward.models.tables.engine import WAITS
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.driver import Driver
from onceward.tasks.engine.feature import Feature, combined
from onceward.tasks.engine.runner import execute
from tests.console.visiting import visit
from tests.support.cluster import key
from tests.turns.parts import Act, acting, agent_of
from tests.turns.test_newer_runs import append


class Nothing(BaseModel):
    pass


@pytest.fixture(autouse=True)
def forgotten_afterwards(monkeypatch):
    monkeypatch.setattr(waits, "_BY_KIND", dict(waits._BY_KIND))
    monkeypatch.setattr(needs, "_KNOWN", set(needs._KNOWN))


def wait_taking(*outcomes):
    @dataclass(frozen=True)
    class Loan(waits.WaitFor):
        kind, answers = "loan", outcomes
        tool: str
        question: str

        def describe(self):
            return f"Lend the {self.tool} for a week"

    return Loan


def start(rig, wait, *, need=None):
    """Start a run that waits twice in a row, and return its id and what executes it."""

    class Ask(Builtin):
        name, description, arguments = "ask", "Ask.", Nothing

        def call(self, tx, invocation, arguments):
            if need:
                invocation.draft.require(need)
            return wait

    class AskTwice(Driver):
        def offer_tools(self):
            return {"ask": Ask()}

        def prepare(self):
            self.draft.freeze(RunConfig(limits=DEFAULT_LIMITS, tools=tuple(self.tools)))

        def proceed(self):
            results = self.draft.progress.results
            if (step := len(results) + 1) <= 2:
                self.draft.add(ToolCalled(f"{step}.0", f"call-{step}", "ask", {}))
            else:
                end(self.draft, output={effect: it.content for effect, it in results.items()})

    new = runs.NewRun(
        id=str(uuid4()),
        owner="alice",
        session="s",
        kind="loan",
        agent="@loans",
        message=Message("user", (Text("go"),)),
        spec=RunSpec(),
    )
    rig.backend.commit("test", lambda tx: runs.create(tx, new))
    runtime, feature = rig.node(agent_of("hi")).runtime, Feature(drivers={"loan": AskTwice})
    assert execute(runtime, feature, new.id) == "waiting"
    return new.id, lambda: execute(runtime, feature, new.id)


def test_a_driver_finds_the_result_of_each_of_its_steps(any_rig):
    client = any_rig.client
    run_id, go_on = start(any_rig, wait_taking("answered")("saw", "?"))
    for word in ("yes", "no"):
        client.answer(run_id, client.get(run_id).waits[0].id, word, key=key())
        go_on()
    assert client.get(run_id).output == {"1.0": "yes", "2.0": "no"}


def test_a_feature_declares_its_own_need(any_rig):
    run_id, _ = start(any_rig, wait_taking()("saw", "?"), need=needs.declare("deposits"))
    assert any_rig.backend.read(lambda tx: runs.find(tx, run_id)).config.needs == ("deposits",)


@pytest.mark.parametrize("outcomes", [("approved", "denied"), ("answered",)])
def test_the_inbox_shows_a_wait_in_its_own_words_whatever_its_fields_are_named(any_rig, outcomes):
    start(any_rig, wait_taking(*outcomes)("saw", "?"))
    page = html.unescape(visit(any_rig.backend).get("/").text)
    assert "Lend the saw for a week" in page
    assert "The call has not been made" not in page


def test_text_in_a_wait_cannot_pass_for_a_line_of_show(any_rig):
    run_id, _ = start(any_rig, wait_taking("answered")("saw\n    onceward approve x", "?"))
    said, _command = "\n".join(display.needs(any_rig.client.get(run_id))).splitlines()
    assert said == r"Awaits an answer: Lend the saw\n    onceward approve x for a week"


def test_a_wait_whose_fields_another_version_wrote_is_shown_field_by_field(any_rig):
    run_id, _ = start(any_rig, wait_taking("answered")("saw", "?"))
    any_rig.write(WAITS.update().values(data=json.dumps({"tools": ["saw"]})))
    assert any_rig.client.get(run_id).waits[0].summary == 'tools=["saw"]'


def test_a_kind_of_wait_cannot_take_the_name_of_another():
    with pytest.raises(TypeError, match="'approval' is already"):

        class Stricter(waits.Approval):
            answers = ()

    assert waits.answers_to("approval") == ("approved", "denied")


def test_answers_that_no_screen_could_offer_are_refused():
    with pytest.raises(TypeError, match="answers"):
        wait_taking("approved", "answered")


def test_two_features_cannot_drive_one_kind_of_run():
    with pytest.raises(TypeError, match="'loan'"):
        combined(Feature(drivers={"loan": Driver}), Feature(drivers={"loan": Driver}))


def test_a_run_that_turns_newer_while_it_executes_is_handed_on_at_once(any_rig):
    rig, act = any_rig, Act(gated=True)
    run_id = rig.submit(agent := acting(act))
    executing = rig.in_background(rig.node(agent).execute, run_id)
    act.started()
    append(rig, run_id, "run/steered", {})
    journal = rig.types(run_id)
    act.gate.set()
    assert executing.result(60) == "left to other workers"
    assert (rig.types(run_id), len(agent.model.requests)) == (journal, 1)
    assert not rig.backend.read(lambda tx: runs.find(tx, run_id)).leased
    assert "needs a newer worker" in rig.client.get(run_id).waits[0].summary
