"""What a child is launched with, and the bounds that it keeps to."""

from hashlib import sha256

import pytest

from onceward import Agent, ConfigurationError, Conflict, Context, Fleet, Limits, tool
from onceward.core.delegates.launches import DEPTH, Route
from onceward.models.engine import runs
from onceward.service import delegate_runs
from onceward.tasks.delegates.tool import launcher_of
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import Family, Metered, echo, helper, lead_of


@tool(recovery="read_only")
def search(ctx: Context) -> str:
    return f"found for {ctx.owner} in {ctx.metadata['shop']}"


@tool
def delete() -> str:
    raise AssertionError("it was not granted")


@tool(recovery="read_only")
def dump() -> bytes:
    return bytes(1000)


def test_a_child_has_a_pinned_route_limits_and_a_nonce(any_rig):
    model = Metered(["ok"], name="small", window=8000)
    child = Agent("helper", model=model, model_settings={"thinking": "low"}, limits=Limits(steps=3))
    lead = lead_of(child, limits=Limits(tool_calls=2, spilled_bytes=9))
    first, second = (Family(any_rig, lead).finish().child.launch for _ in range(2))
    assert first.directive.route == Route(
        provider="scripted", model="small", context_window=8000, thinking="low", inherited=False
    )
    assert first.directive.limits == Limits(steps=3, tool_calls=2, seconds=900, spilled_bytes=9)
    assert first.nonce != second.nonce
    assert model.requests[0].settings == {"thinking": "low"}


def test_a_child_and_its_own_child_can_inherit_the_parents_model(any_rig):
    def reply(request):
        return Call(request.tools[0].name, task="go on") if request.tools else "from the bottom"

    model = Metered([reply, echo], name="big", window=9000)
    bottom = Agent("bottom", model=ScriptedModel([]), model_settings={"thinking": "low"})
    middle = helper([], tools=[bottom.as_delegate(inherit_model=True)])
    tools = [middle.as_delegate(inherit_model=True)]
    family = Family(
        any_rig, Agent("lead", model=model, tools=tools, model_settings={"thinking": "high"})
    ).finish()
    (grandchild,) = any_rig.client.delegates.list(family.child_id)
    assert grandchild.launch.directive.route == Route(
        provider="scripted", model="big", context_window=9000, thinking="high", inherited=True
    )
    assert family.parent.text == "from the bottom"
    assert {request.settings["thinking"] for request in model.requests} == {"high"}


def test_a_model_function_chooses_alike_for_the_launch_and_the_child(any_rig):
    child = Agent("helper", model=lambda ctx: ScriptedModel(["ok"], name=ctx.session))
    family = Family(any_rig, lead_of(child), session="chat").finish()
    assert (family.parent.text, family.child.package.routes) == ("ok", ("scripted:chat",))


def test_a_model_that_cannot_be_chosen_launches_nothing(any_rig):
    family = Family(any_rig, lead_of(Agent("helper", model=lambda ctx: 1 / 0)))
    assert (family.child_id, family.told.code) == (None, "invalid_configuration")


def test_a_child_never_asks_a_model_other_than_its_pinned_one(any_rig):
    family, other = Family(any_rig, lead_of(helper())), Metered(["wrong"], name="other")
    any_rig.node(Agent("helper", model=other)).execute(family.child_id)
    assert (family.finish().told.code, other.requests) == ("route_unavailable", [])


@pytest.mark.parametrize(
    ("granted", "offered"), [([search], ["search"]), (None, ["search", "delete"]), ([], [])]
)
def test_a_child_is_offered_the_tools_granted_or_else_its_own(any_rig, granted, offered):
    model = Metered(["ok"])
    child = Agent("helper", model=model, tools=[search, delete])
    Family(any_rig, lead_of(child, tools=granted)).finish()
    assert [schema.name for schema in model.requests[0].tools] == offered


def test_a_child_cannot_call_what_was_not_granted_and_acts_for_the_same_owner(any_rig):
    child = helper([[Call("delete"), Call("search")], echo], tools=[search, delete])
    family = Family(any_rig, lead_of(child, tools=["search"]), metadata={"shop": "Oslo"}).finish()
    results = any_rig.data(family.child_id, "tool/result")
    assert [it.code for it in results] == ["unknown_tool", None]
    assert results[1].content == "found for alice in Oslo"


def test_a_child_has_a_spill_cap_of_its_own(any_rig):
    child = helper([Call("dump"), echo], tools=[dump])
    family = Family(any_rig, lead_of(child, limits=Limits(spilled_bytes=999))).finish()
    assert family.parent.text.startswith("aggregate_tool_output_cap")


def test_a_child_cannot_be_created_twice(rig):
    family = Family(rig, lead_of(helper()))
    first = family.child

    def again(tx):
        by = launcher_of(runs.find(tx, family.parent_id, lock=True))
        delegate_runs.launch(tx, by, first.id, "again", first.launch.directive, nonce="other")

    with pytest.raises(Conflict, match="is taken"):
        rig.backend.commit("test", again)
    assert rig.client.delegates.list(family.parent_id) == [first]


def test_the_seed_is_kept_byte_for_byte_and_is_all_that_the_child_sees(rig):
    seed, model = " a\u2028b\u2029c \U0001f9fe\r\n\0 e\u0301 ", Metered(["ok"])
    family = Family(rig, lead_of(Agent("helper", model=model), seed), text="private").finish()
    assert rig.client.delegates.seed(family.child_id) == seed
    assert family.child.launch.seed_sha256 == sha256(seed.encode()).hexdigest()
    assert [message.text for message in model.requests[0].messages] == [seed]


def test_a_seed_over_the_routes_budget_creates_nothing(any_rig):
    child = Agent("helper", model=Metered(["ok"], window=400))
    assert Family(any_rig, lead_of(child, "é" * 450)).finish().parent.text == "ok"
    family = Family(any_rig, lead_of(child, "é" * 450 + "."))
    assert (family.child_id, family.told.code) == (None, "seed_too_large")
    assert len(any_rig.client.runs(agent="helper")) == 1


def test_an_empty_task_goes_back_to_the_model(any_rig):
    family = Family(any_rig, lead_of(helper(), " \n"))
    assert (family.child_id, family.told.code) == (None, "invalid_arguments")


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        (Limits(steps=1), "step_limit"),
        (Limits(tool_calls=0), "tool_call_limit"),
        (Limits(tokens=13), "token_limit"),
    ],
)
def test_each_limit_of_a_child_has_its_own_code(any_rig, limits, code):
    child = Agent("helper", model=Metered([Call("dump"), "ok"]), tools=[dump])
    family = Family(any_rig, lead_of(child, limits=limits)).finish()
    assert (family.told.code, family.parent.status) == (code, "completed")


def test_children_nest_only_to_the_stated_depth(any_rig):
    agent = helper()
    for level in range(DEPTH + 1):
        model = ScriptedModel([Call(agent.name, task="deeper"), echo])
        agent = Agent(f"level{level}", model=model, tools=[agent.as_delegate()])
    assert Family(any_rig, agent).finish().parent.text.startswith("delegate_depth_limit")
    assert len(any_rig.client.runs()) == DEPTH + 1


def test_a_run_has_only_the_stated_number_of_children(any_rig, monkeypatch):
    monkeypatch.setattr(delegate_runs, "FAN_OUT", 3)
    model = ScriptedModel([[Call("helper", task="x")] * 4])
    lead = Agent("lead", model=model, tools=[helper().as_delegate()], parallel_tools=True)
    family = Family(any_rig, lead)
    assert (family.told.code, len(family.parent.waits)) == ("delegate_fan_out_limit", 3)


def test_a_fleet_serves_agents_that_are_only_reachable_as_children():
    child = helper(tools=[Agent("bottom", model="m").as_delegate()])
    boss = Agent("boss", model="m", supervises=[child, Agent("coder", model="m")])
    assert set(Fleet([lead_of(child), boss]).agents) == {
        "lead",
        "boss",
        "helper",
        "bottom",
        "coder",
    }
    with pytest.raises(ConfigurationError, match="Two agents are named 'helper'"):
        Fleet([lead_of(child), helper()])


@pytest.mark.parametrize(
    ("terms", "problem"),
    [
        ({"tools": ["serch"]}, "no tool named 'serch'"),
        ({"tools": "search"}, "must be a list"),
        ({"limits": 24}, "must be a Limits"),
        ({"deadline": 0}, "positive number"),
        ({"name": "a.b"}, "cannot name a tool"),
    ],
)
def test_terms_that_cannot_work_are_refused_at_once(terms, problem):
    with pytest.raises(ConfigurationError, match=problem):
        helper(tools=[search]).as_delegate(**terms)
