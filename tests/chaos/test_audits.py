from dataclasses import replace

from onceward.testing.promises import read_records
from tests.chaos.workloads.tenants import AGENTS, PLACES, audit
from tests.turns.parts import Act


def test_the_audit_of_gates_notices_a_fleet_that_has_none(sqlite_rig):
    rig = sqlite_rig
    agent = replace(AGENTS[0], tools=[Act(name="book").tool], gates=[])
    for _ in range(2):
        rig.run(agent)
    books = {"notes": {"book": [[n, 100] for n in range(PLACES + 1)]}}
    found = " ".join(audit(rig.backend.read(read_records), books, rig.backend.read))
    assert "5 calls were inside" in found
    assert "alice had 3 calls admitted" in found
    assert "counted 0 tokens, and the journals 200" in found
