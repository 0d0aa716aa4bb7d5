import sqlalchemy as sa

from onceward.models.reads import inbox
from onceward.service import inbox as service
from tests.console.shop import Shop

INDEXES = {
    "hold": "onceward_runs_held",
    "approval": "onceward_waits_unanswered",
    "plan": "onceward_plans_pending",
}


def test_the_oldest_cases_come_from_an_index_in_its_order(rig):
    def explain(tx, need):
        query = inbox.query_for(need).limit(10)
        sql = query.compile(tx.connection, compile_kwargs={"literal_binds": True})
        if tx.postgresql:  # The tables are empty, so it would rather scan and sort them.
            tx.execute(sa.text("SET LOCAL enable_sort = off"))
        verb = "EXPLAIN" if tx.postgresql else "EXPLAIN QUERY PLAN"
        return str(tx.connection.exec_driver_sql(f"{verb} {sql}").all())

    for need, index in INDEXES.items():
        plan = rig.backend.commit("test", lambda tx, need=need: explain(tx, need))
        assert index in plan and "Sort" not in plan and "TEMP B-TREE" not in plan, plan


def test_counting_stops_just_past_the_deepest_case(any_rig, monkeypatch):
    monkeypatch.setattr(service, "DEEPEST", 1)
    for _ in range(3):
        Shop(any_rig).approval()
    assert service.counts(any_rig.backend) == {
        "hold": 0,
        "approval": 2,
        "plan": 0,
        "question": 0,
    }
