import pytest

from examples import shop
from tests.support.cluster import key


@pytest.fixture
def effects(monkeypatch, tmp_path):
    monkeypatch.setattr(shop, "FOLDER", tmp_path)
    return lambda: sorted(path.name.split("-")[0] for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "answer"), [("Hello", "Which order?"), ("refund #99", "There is no order 99")]
)
def test_the_shop_answers_what_it_cannot_refund(text, answer, any_rig, effects):
    assert answer in any_rig.run(shop.support, text).text
    assert effects() == []


def test_a_denied_refund_sends_no_email(any_rig, effects):
    run = any_rig.run(shop.support, "Refund order 8")
    any_rig.client.deny(run.id, run.waits[0].id, key=key())
    assert "I had to stop" in any_rig.resume(shop.support, run.id).text
    assert effects() == []


def test_the_shops_reconciler_finds_an_email_after_a_crash(any_rig, effects):
    rig = any_rig
    run = rig.run(shop.support, "Refund order 7")
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.crash_at(rig.node(shop.support), run.id, "after dispatch send_email")
    assert rig.resume(shop.support, run.id, after=600).status == "completed"
    assert rig.data(run.id, "tool/result")[-1].source == "reconciler"
    assert effects() == ["email", "refund"]
