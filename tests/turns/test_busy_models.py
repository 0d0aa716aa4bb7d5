"""Providers that are busy or broken: holds, back-off, cool-downs and fallback models."""

import pytest

from onceward import Agent
from onceward.core.conversation.inference import (
    ContextOverflow,
    ModelBusy,
    ModelRefused,
    PromptFiltered,
)
from onceward.models.turns import cooldowns
from onceward.testing import Call, ScriptedModel
from tests.tenants.parts import called
from tests.turns.chats import failing, run_family
from tests.turns.parts import LEASE, Act, Recorded, agent_of, finish, results


def server_error(**fields):
    return ModelBusy("502", may_have_run=True, **fields)


class Tenant(Recorded):
    def __init__(self, key, *replies):
        super().__init__(replies)
        self._key = key

    @property
    def cooldown_key(self):
        return self._key


def with_fallback(first, second, **options):
    models = Recorded(first, name="first"), Recorded(second, name="second")
    return Agent("a", model=models[0], fallback_models=models[1:], **options)


def asked(rig, run):
    return [request.model.partition(":")[2] for request in rig.data(run.id, "model/request")]


@pytest.mark.parametrize(
    ("error", "status"), [(server_error(), "reconciling"), (ModelBusy("429"), "waiting")]
)
def test_under_hold_only_an_answer_that_proves_nothing_was_done_is_sent_again(rig, error, status):
    agent = with_fallback([failing(error)], [failing(error)], model_recovery="hold")
    run = rig.run(agent)
    assert (run.status, len(asked(rig, run))) == (status, 1 if error.may_have_run else 2)


def test_a_client_that_retries_by_itself_is_refused_under_hold(any_rig):
    agent = agent_of("hi", model_recovery="hold")
    agent.model.hidden_retries = True
    assert ("by itself" in any_rig.run(agent).error.message, agent.model.requests) == (True, [])


def test_errors_inside_a_stream_back_off_and_use_up_no_attempt(any_rig):
    agent = agent_of(failing(*[server_error()] * 7))
    assert finish(any_rig, agent, any_rig.submit(agent)).text == "hi"


def test_a_reply_that_never_ends_fails_by_name_and_is_not_asked_for_again(any_rig):
    endless = ModelRefused("too much", code="provider_reply_too_large")
    run = any_rig.run(with_fallback([failing(endless)], ["hi"]))
    assert (run.error.code, asked(any_rig, run)) == ("provider_reply_too_large", ["first"])


def test_a_cool_down_belongs_to_one_credential(rig):
    slowed = failing(ModelBusy("429", retry_after=600))
    models = {"x": Tenant("x", slowed), "y": Tenant("y", "hi")}
    agent = Agent("a", model=lambda ctx: models[ctx.metadata["tenant"]])
    node = rig.node(agent)
    outcomes = [node.execute(rig.submit(agent, metadata={"tenant": name})) for name in "xyx"]
    assert (outcomes, len(models["x"].requests)) == (["waiting", "completed", "waiting"], 1)
    assert list(rig.backend.read(cooldowns.seconds_left)) == ["x"]


@pytest.mark.parametrize("error", [server_error(), server_error(retry_after=60), ModelBusy("503")])
def test_one_server_error_makes_no_other_run_wait(any_rig, error):
    rig, agent = any_rig, agent_of(failing(error))
    node = rig.node(agent)
    assert [node.execute(rig.submit(agent)) for _ in "12"] == ["waiting", "completed"]
    assert rig.backend.read(cooldowns.seconds_left) == {}


def test_a_run_that_wakes_heeds_a_newer_cool_down(rig):
    agent = agent_of(failing(ModelBusy("429", retry_after=20), ModelBusy("429", retry_after=600)))
    early, _ = rig.run(agent), rig.run(agent)
    assert (rig.resume(agent, early.id, after=21).status, len(agent.model.requests)) == (
        "waiting",
        2,
    )
    assert called(rig, [early.id], after=600) == [early.id]
    assert rig.resume(agent, early.id).text == "hi"


def test_cool_downs_count_toward_the_wait_that_the_setting_bounds(any_rig):
    rig, agent = any_rig, agent_of(failing(ModelBusy("429", retry_after=20)))
    rig.settings = rig.settings.model_copy(update={"provider_wait_seconds": 60})
    run = rig.run(agent)
    rig.backend.commit("test", lambda tx: cooldowns.extend(tx, agent.model.cooldown_key, 70))
    error = rig.resume(agent, run.id, after=21).error
    assert (error.code, "60 s" in error.message) == ("provider_unavailable", True)


def test_a_request_may_take_as_long_as_the_setting_says(any_rig):
    rig = any_rig
    rig.settings = rig.settings.model_copy(update={"model_request_seconds": 0.1})
    slow = ScriptedModel(["never"], delay=100, name="slow")
    agent = Agent("a", model=slow, fallback_models=[second := Recorded(["hi"], name="second")])
    run = rig.run(agent)
    assert (run.model, run.usage.lost_requests, second.requests[0].timeout) == (second.name, 1, 0.1)


@pytest.mark.parametrize(
    "error",
    [
        ModelBusy("429", retry_after=600),
        server_error(),
        ModelRefused("401"),
        ContextOverflow("long"),
        OSError(),
    ],
)
def test_a_fallback_answers_for_the_rest_of_the_turn_and_each_try_is_journalled(any_rig, error):
    rig = any_rig
    agent = with_fallback([failing(error)], [Call("act"), "done"], tools=[Act().tool])
    run = finish(rig, agent, rig.submit(agent))
    assert (run.text, run.model) == ("done", "scripted:second")
    assert asked(rig, run) == ["first", "second", "second"]


def test_a_model_that_is_cooling_down_is_passed_over_and_then_comes_first_again(rig):
    agent = with_fallback([failing(ModelBusy("429", retry_after=600))], ["hi"])
    node = rig.node(agent)
    assert [node.execute(rig.submit(agent)) for _ in "12"] == ["completed"] * 2
    assert asked(rig, rig.client.runs()[0]) == ["second"]
    assert rig.run(agent).model == "scripted:first"


@pytest.mark.parametrize("second", [ModelBusy("429", retry_after=800), ModelRefused("401")])
def test_when_every_model_fails_the_step_waits_for_the_first_that_may_recover(any_rig, second):
    rig, agent = any_rig, with_fallback([failing(server_error())], [failing(second)])
    run = rig.resume(agent, rig.run(agent).id, after=5)
    assert (run.status, asked(rig, run)) == ("completed", ["first", "second", "first"])


def test_a_run_fails_when_every_model_refuses_it(any_rig):
    refusing = [failing(ModelRefused("401"))], [failing(ModelRefused("404"))]
    assert any_rig.run(with_fallback(*refusing)).error.message == "404"


def test_what_a_filter_refused_goes_to_no_other_model(any_rig):
    run = any_rig.run(with_fallback([failing(PromptFiltered("no"))], ["hi"]))
    assert (run.error.code, asked(any_rig, run)) == ("provider_content_filter", ["first"])


def test_the_loss_of_a_worker_is_not_held_against_the_model(any_rig):
    rig, agent = any_rig, with_fallback(["hi"], ["hi"])
    run = rig.resume(agent, rig.crash(agent, "after dispatch"), after=LEASE)
    assert asked(rig, run) == ["first", "first"]


def test_a_delegates_answer_from_its_fallback_is_accepted(any_rig):
    down = Recorded([failing(server_error())], name="first")
    child = Agent("helper", model=down, fallback_models=[Recorded(["42"], name="second")])
    parent = agent_of(Call("helper", task="Add up"), "done", tools=[child.as_delegate()])
    assert results(any_rig, run_family(any_rig, parent))[0].content == "42"
