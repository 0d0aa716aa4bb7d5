"""The child's package, the parent's verdict, and how an answer is delivered."""

from hashlib import sha256

import pytest

from onceward import Agent, InvalidCommand, NotFound
from onceward.core.conversation.inference import ModelRefused
from onceward.core.delegates.launches import (
    ANSWER_BYTES,
    INLINE_ANSWER_BYTES,
    Counts,
    DelegateError,
)
from onceward.models import delegates
from onceward.models.tables.delegates import LAUNCHES, PACKAGES
from onceward.models.tables.engine import EVENTS
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import Family, Metered, alter, echo, helper, lead_of
from tests.delegates.test_launching import dump


def refusal(family, **options):
    with pytest.raises(DelegateError) as caught:
        family.result(**options)
    return caught.value


def kinds(evidence):
    return [item.kind for item in evidence]


def too_long(request):
    raise ModelRefused("The prompt is too long.", code="provider_context_budget_exhausted")


def test_the_child_commits_a_package_with_its_end(rig):
    child = Agent("helper", model=Metered([Call("dump"), ["one ", "two"]], name="m"), tools=[dump])
    family = Family(rig, lead_of(child)).run_child()
    launch, package = family.child.launch, family.child.package
    assert (package.child_id, package.parent_id) == (family.child_id, family.parent_id)
    assert (package.nonce, package.directive_sha256) == (launch.nonce, launch.directive_sha256)
    assert package.seed_sha256 == sha256(b"look it up").hexdigest()
    assert (package.routes, package.stop_reason) == (("scripted:m", "scripted:m"), "completed")
    assert package.counts == Counts(steps=2, tool_calls=1)
    assert (package.usage.input_tokens, package.usage.output_tokens) == (20, 6)
    assert [it.sha256 for it in package.blocks] == [
        sha256(text).hexdigest() for text in (b"one ", b"two")
    ]
    assert [(it.tool, it.size) for it in package.artifacts] == [("dump", 1000)]
    usage = family.finish().parent.usage
    assert (usage.input_tokens, usage.descendants.input_tokens) == (None, 20)


def test_usage_that_was_not_reported_is_none(any_rig):
    usage = Family(any_rig, lead_of(helper())).finish().result().usage
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, None, None)


def test_the_parent_records_its_verdict_apart_from_the_package(rig):
    family = Family(rig, lead_of(helper())).run_child()
    package = family.child.package
    assert family.child.verdict is None
    verdict = family.finish().child.verdict
    assert (verdict.schema_version, verdict.child_id) == (1, family.child_id)
    assert (verdict.observed_status, verdict.outcome) == ("completed", "committed")
    assert (verdict.error, family.child.package) == (None, package)


def test_a_valid_package_gives_the_answer_and_the_counts(any_rig):
    family = Family(any_rig, lead_of(helper())).finish()
    result = family.result()
    assert (result.status, result.text, result.counts.steps) == ("committed", "the answer", 1)
    assert family.parent.text == "the answer"


def test_a_typed_answer_comes_back_as_data(any_rig):
    family = Family(any_rig, lead_of(helper(["[1, 2]"], output_type=list[int]))).finish()
    assert (family.result().output, family.parent.text) == ([1, 2], "[1,2]")


def test_a_typed_answer_keeps_its_hash_through_storage(any_rig):
    text = '{"z": [1.0, 1e300, 123456789012345678901234567890, -0.0], "a": "\\u0000", "n": 1e999}'
    family = Family(any_rig, lead_of(helper([text], output_type=dict))).finish()
    assert (family.told.code, family.result().output["z"][2]) == (
        None,
        123456789012345678901234567890,
    )


def test_an_altered_answer_never_reaches_the_parent(any_rig):
    family = Family(any_rig, lead_of(helper())).run_child()
    alter(any_rig, EVENTS.c.data, family.child_id, "the answer", "the forged")
    assert family.finish().told.code == "answer_hash_mismatch"
    assert "forged" not in family.parent.text
    assert family.child.verdict.outcome == "rejected"


@pytest.mark.parametrize("delivery", ["inline", "artifact"])
def test_an_answer_altered_after_its_verdict_is_not_returned(any_rig, delivery):
    family = Family(any_rig, lead_of(helper())).finish()
    alter(any_rig, EVENTS.c.data, family.child_id, "the answer", "the answer, and more")
    assert refusal(family, delivery=delivery).code == "answer_hash_mismatch"


def test_each_forged_field_of_a_package_has_its_own_code(any_rig):
    for code, read in {
        "identity_mismatch": lambda package: package.parent_id,
        "nonce_mismatch": lambda package: package.nonce,
        "seed_hash_mismatch": lambda package: package.seed_sha256,
        "directive_hash_mismatch": lambda package: package.directive_sha256,
        "route_mismatch": lambda package: package.routes[0],
    }.items():
        family = Family(any_rig, lead_of(helper())).run_child()
        alter(any_rig, PACKAGES.c.data, family.child_id, read(family.child.package), "other")
        assert (family.finish().told.code, refusal(family).code) == (code, code)


def test_a_seed_altered_before_the_child_read_it_is_found_out(any_rig):
    family = Family(any_rig, lead_of(helper()))
    alter(any_rig, EVENTS.c.data, family.child_id, "look it up", "make it up")
    assert family.finish().told.code == "seed_hash_mismatch"
    with pytest.raises(DelegateError, match="does not match its hash"):
        any_rig.client.delegates.seed(family.child_id)


def test_a_child_that_ends_with_no_package_has_no_result(any_rig, monkeypatch):
    monkeypatch.setattr(delegates, "add_package", lambda tx, package: None)
    family = Family(any_rig, lead_of(helper())).finish()
    verdict = family.child.verdict
    assert verdict.observed_status == "completed"
    assert verdict.error.code == family.told.code == "child_exited_without_commit"
    assert kinds(verdict.evidence) == ["seed", "journal"]
    assert refusal(family).code == "result_unavailable"


def test_a_result_is_unavailable_until_the_child_has_committed(any_rig):
    family = Family(any_rig, lead_of(helper()))
    error = refusal(family)
    assert (error.code, kinds(error.evidence)) == ("result_unavailable", ["seed", "journal"])
    assert family.run_child().result().text == "the answer"


def test_the_childs_own_error_is_the_one_reported(any_rig):
    family = Family(any_rig, lead_of(helper([too_long]))).finish()
    verdict = family.child.verdict
    assert (verdict.observed_status, verdict.outcome) == ("failed", "failed")
    assert verdict.error == any_rig.client.get(family.child_id).error
    assert family.told.code == "provider_context_budget_exhausted"
    said = "provider_context_budget_exhausted: The prompt is too long."
    assert said in family.parent.text
    assert said in refusal(family).message


def test_an_error_lists_the_evidence_that_exists_and_no_other(any_rig):
    family = Family(any_rig, lead_of(helper([Call("dump"), too_long], tools=[dump]))).finish()
    evidence = refusal(family).evidence
    assert kinds(evidence) == ["seed", "journal", "package", "verdict", "artifact"]
    assert any_rig.client.read_artifact(evidence[-1].id) == bytes(1000)
    assert f"seed, journal, package; artifact {evidence[-1].id}" in family.parent.text
    any_rig.write(EVENTS.delete().where(EVENTS.c.run_id == family.child_id))
    any_rig.write(PACKAGES.delete())
    assert kinds(refusal(family).evidence) == ["verdict", "artifact"]


def test_an_answer_of_exactly_the_cap_is_inline_unless_an_artifact_is_asked_for(any_rig):
    answer = "é" * (INLINE_ANSWER_BYTES // 2)
    family = Family(any_rig, lead_of(helper([answer]))).finish()
    assert (family.told.content, family.result().text) == (answer, answer)
    result = family.result(delivery="artifact")
    assert (result.text, result.artifact.sha256) == (None, result.sha256)
    assert any_rig.client.read_artifact(result.artifact.id) == answer.encode()
    assert family.result(delivery="artifact") == result


def test_one_byte_more_is_an_artifact_that_the_parent_can_read(rig):
    def read_the_end(request):
        assert "read_artifact" in [schema.name for schema in request.tools]
        artifact_id = echo(request).split()[6].rstrip(":")
        return Call("read_artifact", artifact_id=artifact_id, offset=INLINE_ANSWER_BYTES)

    child = helper(["a" * INLINE_ANSWER_BYTES + "z"])
    model = ScriptedModel([Call("helper", task="write"), read_the_end, echo])
    family = Family(rig, Agent("lead", model=model, tools=[child.as_delegate()])).finish()
    assert family.parent.text.endswith("]\nz")
    assert family.result().artifact.size == INLINE_ANSWER_BYTES + 1
    error = refusal(family, delivery="inline")
    assert error.code == "result_too_large_for_inline"
    assert "Ask for the delivery 'artifact'" in error.message
    assert kinds(error.evidence) == ["seed", "journal", "package", "verdict", "artifact"]


def test_an_answer_past_the_limit_is_a_named_failure(any_rig):
    family = Family(any_rig, lead_of(helper(["a" * (ANSWER_BYTES + 1)]))).finish()
    assert family.told.code == "answer_too_large"


def test_a_parent_goes_on_if_its_child_was_erased(any_rig):
    family = Family(any_rig, lead_of(helper())).run_child()
    any_rig.write(LAUNCHES.delete())
    assert (family.finish().told.code, family.parent.status) == ("child_erased", "completed")


def test_another_owner_finds_no_child(rig):
    family = Family(rig, lead_of(helper())).finish()
    theirs = rig.client.for_owner("bob").delegates
    for read in (theirs.get, theirs.seed, theirs.result, theirs.list):
        for wanted in (family.child_id, family.parent_id, "\0"):
            with pytest.raises(NotFound):
                read(wanted)
    with pytest.raises(InvalidCommand, match="delivery"):
        family.result(delivery="post")
