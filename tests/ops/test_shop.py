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
def test_the_shop_answers_what_it_cannot_refund(text, answer, sqlite_rig, effects):
    assert answer in sqlite_rig.run(shop.support, text).text
    assert effects() == []


def test_a_denied_refund_sends_no_email(sqlite_rig, effects):
    run = sqlite_rig.run(shop.support, "Refund order 8")
    sqlite_rig.client.deny(run.id, run.waits[0].id, key=key())
    assert "I had to stop" in sqlite_rig.resume(shop.support, run.id).text
    assert effects() == []


def test_the_shops_reconciler_finds_an_email_after_a_crash(sqlite_rig, effects):
    rig = sqlite_rig
    run = rig.run(shop.support, "Refund order 7")
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.crash_at(rig.node(shop.support), run.id, "after dispatch send_email")
    assert rig.resume(shop.support, run.id, after=600).status == "completed"
    assert rig.data(run.id, "tool/result")[-1].source == "reconciler"
    assert effects() == ["email", "refund"]
