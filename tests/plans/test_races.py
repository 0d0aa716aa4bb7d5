"""Commands that compete from separate processes."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from tests.plans import racer
from tests.plans.office import GRANT, Office
from tests.support.databases import DIALECTS

pytestmark = pytest.mark.first_on("postgresql")

ROUNDS = 4


@pytest.fixture(params=DIALECTS)
def rig(request, rig_of):
    return rig_of(request.param)


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context, racer.line_up, (context.Barrier(2),)) as pool:
        yield pool


@pytest.fixture
def race(processes, rig):
    settings = rig.settings
    urls = (settings.database_url, settings.broker_url)

    def race(*sides):
        started = [processes.submit(racer.race, urls, *side) for side in sides]
        return [future.result() for future in started]

    return race


@pytest.fixture
def offices(rig):
    return [Office(rig) for _ in range(ROUNDS)]


def approving(plan, key):
    return "approve", [plan.proposal.id], {"revision": plan.revision, "key": key, "grant": GRANT}


def proposing(office, revision, key):
    options = {"session": office.session, "revision": revision, "key": key}
    return "propose", ["planner", key, ["x"]], options


def one_wins(office, outcomes):
    """The code that the loser got."""
    (code,) = [outcome for outcome in outcomes if isinstance(outcome, str)]
    assert office.get() in outcomes
    return code


def test_of_two_competing_approvals_exactly_one_commits(race, offices):
    for office in offices:
        plan = office.proposed()
        outcomes = race(approving(plan, "a"), approving(plan, "b"))
        assert one_wins(office, outcomes) == "proposal_decided"
        assert [run.kind for run in office.runs()] == ["turn", "plan"]


def test_the_same_approval_twice_at_once_gets_one_receipt(race, offices):
    for office in offices:
        plan = office.proposed()
        assert race(approving(plan, "a"), approving(plan, "a")) == [office.get()] * 2
        assert len(office.runs()) == 2


def test_an_approval_and_a_newer_proposal_never_both_commit(race, offices):
    for office in offices:
        outcomes = race(approving(office.proposed(), "a"), proposing(office, 1, "b"))
        assert one_wins(office, outcomes) in ("proposal_superseded", "execution_live")
        assert len(office.runs()) == (2 if office.get().execution else 1)


def test_of_two_first_proposals_in_a_new_session_one_is_revision_one(race, offices):
    for office in offices:
        outcomes = race(proposing(office, 0, "a"), proposing(office, 0, "b"))
        assert one_wins(office, outcomes) == "stale_revision"


def test_of_two_competing_resumptions_exactly_one_starts_a_run(race, offices):
    for office in offices:
        office.approved()
        plan = office.build(["Not now."])
        options = {"revision": plan.revision, "grant": GRANT}
        outcomes = race(*(("resume", [plan.execution.id], {"key": k, **options}) for k in "ab"))
        assert one_wins(office, outcomes) == "wrong_execution_status"
        assert len(office.runs()) == 3


def test_a_cancellation_that_races_the_run_either_holds_or_is_refused(race, offices):
    for office in offices:
        plan = office.approved()
        cancel = "cancel", [plan.execution.id], {"revision": plan.revision, "key": "c"}
        answer, ended = race(cancel, ("execute", [plan.run_id], {}))
        expected = "completed" if isinstance(answer, str) else "cancelled"
        assert (ended, office.get().execution.status) == (expected, expected)
