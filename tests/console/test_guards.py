import time

import pytest

from onceward.web.console import visitors
from onceward.web.console.forms import FORM_BYTES
from tests.console.visiting import NAME, TOKEN, decide, forms, visit


def test_nothing_is_shown_or_decided_without_the_token(shop, site):
    run = shop.approval()
    (form,) = forms(site.get("/"))
    stranger = visit(shop.rig.backend, signed_in=False)
    for token in ("", "wröng", TOKEN[:-1]):
        assert stranger.post("/sign-in", data={"name": "x", "token": token}).status_code == 401
    for name in (" ", "x" * 257, "a\0"):
        assert stranger.post("/sign-in", data={"name": name, "token": TOKEN}).status_code == 422
    for path in ("/", "/runs", f"/runs/{run.id}", "/workers", f"/artifacts/{run.id}"):
        page = stranger.get(path)
        assert page.status_code == 401 and "alice" not in page.text
    assert decide(stranger, form, choice="approved").status_code == 401
    assert stranger.get("/health").text == "ok"
    assert shop.rig.client.get(run.id).waits


def test_a_form_from_another_site_or_sign_in_decides_nothing(shop, site):
    run = shop.approval()
    form = forms(site.get("/"))[0] | {"choice": "approved"}
    others = forms(visit(shop.rig.backend).get("/"))[0]["form_token"]
    for token in ("", "é", others):
        assert decide(site, form, form_token=token).status_code == 403
    for source in ("cross-site", "same-site"):
        assert (
            site.post("/decide", data=form, headers={"Sec-Fetch-Site": source}).status_code == 403
        )
    assert shop.rig.client.get(run.id).waits
    assert decide(site, form).status_code == 200


def test_a_cookie_holds_no_token_and_fails_when_altered_old_or_for_another_token(monkeypatch):
    gate = visitors.Gate(TOKEN)
    cookie = gate.cookie_for("Zoë; 夜")
    assert visitors.Gate(f"{TOKEN}\n").visitor(cookie).name == "Zoë; 夜"
    assert TOKEN not in cookie and TOKEN.encode().hex() not in cookie
    assert not any(map(gate.visitor, ("", "é.é", TOKEN, f"41{cookie}")))
    assert visitors.Gate("another").visitor(cookie) is None
    later = time.time() + visitors.SIGNED_IN_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert gate.visitor(cookie) is None


def test_signing_in_leads_only_to_the_consoles_own_pages(site):
    def sign_in(target, **headers):
        form = {"name": NAME, "token": TOKEN, "next": target}
        return site.post("/sign-in", data=form, headers=headers, follow_redirects=False).headers

    assert sign_in("/runs?status=failed")["Location"] == "/runs?status=failed"
    for target in ("//a.invalid", "/\\a.invalid", "https://a.invalid", "/\t/a.invalid"):
        assert sign_in(target)["Location"] == "/"
    assert "HttpOnly" in sign_in("/")["Set-Cookie"]
    assert "Secure" in sign_in("/", Origin="https://testserver")["Set-Cookie"]


@pytest.mark.parametrize(
    ("body", "status"), [(b"x" * (FORM_BYTES + 1), 413), (b"name=%ff", 422)], ids=["big", "bytes"]
)
def test_a_form_that_cannot_be_read_is_refused(site, body, status):
    assert site.post("/sign-in", content=body).status_code == status
