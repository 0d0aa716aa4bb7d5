from concurrent.futures import ThreadPoolExecutor

from onceward import Grant
from onceward.core.errors import OutcomeUnknown
from tests.console.shop import LEASE, QUIET, Shop
from tests.console.visiting import NAME, decide, forms, visit
from tests.scripts.phone import Phone, body
from tests.support.cluster import key


def test_a_hold_shows_its_evidence_and_a_double_click_decides_it_once(rig):
    shop, site = Shop(rig), visit(rig.backend)
    run = shop.hold()
    page, (held,) = site.get("/"), run.held
    quiet = held.quiet_at.strftime("%H:%M:%S")
    for evidence in ("A-1042", "12900", shop.books[0][1], held.message, quiet, "arrived broken"):
        assert evidence in page.text
    typed = forms(page)[0] | {"choice": "done", "result": " re_1\r\nok ", "reason": "Seen."}
    with ThreadPoolExecutor() as pool:
        pages = list(pool.map(decide, [site] * 3, [typed] * 3))
    assert all("Recorded as done." in page.text for page in pages)
    (resolved,) = rig.data(run.id, "run/resolved")
    assert (resolved.by, resolved.reason) == (NAME, "Seen.")
    assert rig.data(run.id, "tool/result")[0].content == "re_1\nok"
    assert rig.resume(shop.support, run.id).status == "completed" and len(shop.books) == 1

    other = decide(site, typed, choice="abandon")
    assert other.status_code == 409 and "that one stands" in other.text


def test_not_done_is_refused_until_quiet_and_then_the_same_form_works(shop, site):
    run = shop.hold()
    (form,) = forms(site.get("/"))
    typed = {"choice": "not_done", "reason": "No trace.", "result": "left in a hidden field"}
    refused = decide(site, form, **typed)
    assert refused.status_code == 409 and "could still land until" in refused.text
    assert 'value="No trace."' in refused.text and forms(refused) == [form]
    shop.rig.advance(QUIET)
    assert decide(site, form, **typed).status_code == 200
    assert shop.rig.resume(shop.support, run.id).status == "completed"
    assert len(shop.books) == 2


def test_a_hold_that_another_decided_first_gives_back_what_was_typed(shop, site):
    run = shop.hold()
    mine, theirs = (forms(site.get("/"))[0] for _ in range(2))
    decide(site, theirs, choice="abandon")
    late = decide(site, mine, choice="done", result="re_77")
    assert late.status_code == 409 and "re_77" in late.text and not forms(late)
    assert shop.rig.data(run.id, "tool/result")[0].code == "outcome_unknown"


def test_a_decision_whose_commit_is_unconfirmed_can_be_sent_again(shop, site):
    run, database = shop.hold(), shop.rig.backend.database

    def lose_the_reply(point):
        if point == "after commit resolve":
            raise OutcomeUnknown("The database did not confirm the commit.")

    database.probe = lose_the_reply
    unsure = decide(site, forms(site.get("/"))[0], choice="done", result='a "b"\r\nc')
    assert unsure.status_code == 503 and "not confirmed" in unsure.text
    database.probe = lambda point: None
    assert "Recorded as done." in decide(site, forms(unsure)[0]).text
    assert len(shop.rig.data(run.id, "run/resolved")) == 1


def test_approvals_of_every_owner_are_listed_oldest_first_and_decided(rig):
    shop, site = Shop(rig), visit(rig.backend)
    first = shop.approval(to="first@example.com")
    rig.stop(shop.approval().id)
    alice, rig.client = rig.client, rig.client.for_owner("bob")
    second = shop.approval(to="second@example.com")
    approve, deny = forms(site.get("/"))
    assert (approve["run"], deny["run"]) == (first.id, second.id)
    assert decide(site, approve).status_code == 422
    decide(site, approve, choice="approved")
    assert "Nothing needs a person." in decide(site, deny, choice="denied", reason="Rude.").text
    rig.resume(shop.mailer, second.id)
    assert "Rude." in rig.data(second.id, "tool/result")[0].content
    rig.client = alice
    rig.resume(shop.mailer, first.id)
    assert shop.books == [("email", "first@example.com")]


def test_plans_are_approved_with_a_grant_sent_back_or_abandoned(shop, site):
    plans = [shop.plan() for _ in range(3)]
    approve, revise, abandon = forms(site.get("/"))
    no_agent = decide(site, approve, choice="approve", tools="refund")
    assert no_agent.status_code == 422 and 'value="refund"' in no_agent.text
    assert decide(site, revise, choice="revise").status_code == 422
    decide(site, approve, choice="approve", agent=" support", tools="send_email,refund ,")
    decide(site, revise, choice="revise", feedback="Email first.")
    decide(site, abandon, choice="abandon", reason="Done by hand.")
    now = [shop.rig.client.plans.find(plan.proposal.id) for plan in plans]
    assert [(plan.proposal.status, plan.by, plan.reason) for plan in now] == [
        ("approved", NAME, None),
        ("sent_back", NAME, "Email first."),
        ("abandoned", NAME, "Done by hand."),
    ]
    assert now[0].execution.grant == Grant(agent="support", tools=["refund", "send_email"])


def test_a_plan_that_was_replaced_after_the_page_was_drawn_is_not_approved(shop, site):
    plan, plans = shop.plan(), shop.rig.client.plans
    (form,) = forms(site.get("/"))
    plans.abandon(plan.proposal.id, revision=1, key=key())
    plans.propose("planner", "Other", ["Pay all."], session=plan.session, revision=2, key=key())
    assert decide(site, form, choice="approve", agent="support").status_code == 409
    assert plans.get("planner", session=plan.session).proposal.status == "pending"
    assert "Pay all." in site.get("/").text


def test_a_tickets_question_is_answered(shop, site):
    ticket = shop.question()
    (form,) = forms(site.get("/"))
    assert decide(site, form, answer=" \r\n").status_code == 422
    decide(site, form, answer="Yes, all.")
    shop.rig.resume(shop.clerk, ticket.assignment.run_id)
    ticket = shop.rig.client.tickets.get(ticket.id)
    assert (ticket.status, ticket.assignment.questions[0].answer) == ("submitted", "Yes, all.")


def test_a_held_model_request_takes_its_reply_and_the_ended_run_shows_it(shop, site):
    agent = shop.agent("searcher", "Lost.", model_recovery="hold")
    run = shop.rig.resume(agent, shop.rig.crash(agent, "after dispatch scripted"), after=LEASE)
    stop, hold = forms(site.get(f"/runs/{run.id}"))
    assert decide(site, hold, choice="done", result="Found it.").url.path == f"/runs/{run.id}"
    shop.rig.resume(agent, run.id)
    ended = site.get(f"/runs/{run.id}")
    assert '<p class="text">Found it.</p>' in ended.text and not forms(ended)
    assert "already ended" in decide(site, stop).text


def test_a_stopped_hold_does_not_promise_another_attempt(shop, site):
    run = shop.hold()
    assert "It will be sent again." in site.get("/").text
    stopped = decide(site, forms(site.get(f"/runs/{run.id}"))[0])
    assert "It will be sent again." not in stopped.text
    shop.rig.advance(QUIET)
    decide(site, forms(stopped)[0], choice="not_done")
    assert shop.rig.resume(shop.support, run.id).status == "cancelled" and len(shop.books) == 1


def test_a_script_gets_its_result_as_json(any_rig, site):
    phone = Phone(any_rig)
    phone.on_tap = lambda x: 1 / 0
    held = phone.run(body('return ctx.call("tap", x=1)'), restart="never")
    page = site.get("/")
    assert 'name="as_json"' in page.text
    form = forms(page)[0] | {"choice": "done", "as_json": "on"}
    assert "is not JSON" in decide(site, form, result="{seen}").text
    decide(site, form, result='{"seen": true}')
    phone.execute(held.script_id)
    assert phone.scripts.result(held.script_id) == {"seen": True}
    assert site.get(f"/runs/{held.run_id}").status_code == 200
