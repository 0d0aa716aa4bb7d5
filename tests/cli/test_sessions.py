"""`retry`, `fork` and `sessions`."""

from tests.sessions.test_retry import refused_once
from tests.turns.parts import agent_of


def test_an_operator_retries_after_an_outage_and_finds_the_sessions(cli, any_rig):
    one, two = (any_rig.run(agent_of(refused_once()), f"\x1b[2J{it}", session=it) for it in "st")
    assert any_rig.resume(agent_of("hi"), cli("retry", one.id).out.strip()).text == "hi"
    assert cli("retry", one.id).status == 4
    many = ("retry", "--code", "provider_refused", "--since")
    assert "Would retry 1, skipped 1." in cli(*many, "2 hours", "--dry-run").out
    assert list(cli(*many, "2020-01-01", "--json").json["retried"]) == [two.id]
    for wrong in (("retry",), (*many, "soon"), ("retry", one.id, "--dry-run")):
        assert cli(*wrong).status == 2
    assert cli("fork", "s", "u", "--owner", "alice", "--json").json["turns"] == 1
    assert [it["session"] for it in cli("sessions", "--json").json] == ["u", "t", "s"]
    assert "\\x1b[2Jt" in cli("sessions").out
