"""Using the console without a browser: forms are read from its pages, and posted back."""

import html
import re

from starlette.testclient import TestClient

from onceward.web.console.app import create_app

TOKEN = "a token for the tests"
NAME = "night shift"


def visit(backend, *, signed_in=True):
    site = TestClient(create_app(backend, TOKEN))
    if signed_in:
        signed = site.post("/sign-in", data={"name": NAME, "token": TOKEN}, follow_redirects=False)
        assert signed.status_code == 303
    return site


def forms(page):
    """The hidden fields of each form that decides."""
    hidden = r'<input type="hidden" name="(\w+)" value="([^"]*)"'
    return [
        {name: html.unescape(value) for name, value in re.findall(hidden, form)}
        for form in re.findall(r'action="/decide".*?</form>', page.text, re.DOTALL)
    ]


def fields(page):
    """What a browser would send of the page's last form, as it was drawn."""
    form = page.text[page.text.rindex("<form") :]
    hidden = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', form)
    ticked = [(name, "on") for name in re.findall(r'type="checkbox" name="([^"]+)"', form)]
    return {html.unescape(name): html.unescape(value) for name, value in hidden + ticked}


def link(page, label):
    found = re.search(rf'<a href="([^"]*)">{label}</a>', page.text)
    return found and html.unescape(found[1])


def decide(site, form, **typed):
    return site.post("/decide", data=form | typed)
