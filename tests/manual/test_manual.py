"""The README and docs/ say what is true: their examples run, and their links and tables hold."""

import dataclasses
import re
import subprocess
import sys

import pytest

import onceward
from onceward.core.engine import events
from tests.manual.pages import PAGES, examples_in, name_of, run_in_process
from tests.support.cluster import ROOT, Cluster
from tests.support.provider import Provider, Reply

FRAMEWORKS = ("docs/pydantic-ai.md", "docs/openai-agents.md", "docs/langchain.md")
NEED_SERVERS = ("README.md", "docs/quickstart.md", "docs/reconcilers.md", *FRAMEWORKS)
SLOW = ("docs/testing.md",)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.long] if name_of(page) in SLOW else [])
        for page in PAGES
        if examples_in(page) and name_of(page) not in NEED_SERVERS
    ],
    ids=name_of,
)
def test_a_pages_examples_run(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    run_in_process(examples_in(page), monkeypatch)


def test_the_quickstart_runs_against_its_example(sqlite_url, redis_url, tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    with Cluster(sqlite_url, redis_url, tmp_path, env={"SHOP_FOLDER": str(shop)}) as cluster:
        cluster.worker("examples/shop.py")
        monkeypatch.setenv("ONCEWARD_DATABASE_URL", sqlite_url)
        monkeypatch.setenv("ONCEWARD_BROKER_URL", redis_url)
        run_in_process(examples_in(ROOT / "docs/quickstart.md"), monkeypatch)
    assert len(list(shop.glob("refund-*"))) == 1


@pytest.mark.parametrize("page", FRAMEWORKS)
def test_a_frameworks_page_shows_the_example_that_is_run_on_workers(page):
    (shown,) = examples_in(ROOT / page)
    name = page.removeprefix("docs/").removesuffix(".md").replace("-", "_")
    assert (ROOT / f"examples/adopted/with_{name}.py").read_text().endswith(shown)


PAYMENTS = """
class payments:
    def refund(order, cents, reference):
        print("paid", order, cents, flush=True)
        return "refunded"
"""


def test_the_readmes_example_refunds_through_the_real_sdk(sqlite_url, redis_url, tmp_path):
    shop, backend = examples_in(ROOT / "README.md")
    (tmp_path / "shop.py").write_text(shop + PAYMENTS)
    with (
        Provider() as provider,
        Cluster(sqlite_url, redis_url, tmp_path, env=provider.env) as cluster,
    ):
        provider.script(Reply(calls=[("refund", {"order": "7", "cents": 5})]), "It is refunded.")
        worker = cluster.worker(tmp_path / "shop.py")
        printed = subprocess.check_output([sys.executable, "-c", backend], env=cluster.env)
        assert printed == b"It is refunded.\n"
        assert worker.output().count("paid 7 5") == 1


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_pages_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_event_is_documented_with_its_fields():
    rows = (ROOT / "docs/events.md").read_text().splitlines()
    kinds = [k for k in vars(events).values() if isinstance(k, type) and hasattr(k, "type")]
    for kind in (k for k in kinds if issubclass(k, events.EventData)):
        (row,) = [row for row in rows if row.startswith(f"| `{kind.type}`")]
        listed = re.findall(r"`(\w+)`", row.split("|")[2])
        assert listed == [field.name for field in dataclasses.fields(kind)]


def test_every_public_name_is_in_the_reference():
    reference = (ROOT / "docs/api.md").read_text()
    assert [name for name in onceward.__all__ if f"`{name}`" not in reference] == []


def test_the_readmes_table_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Documentation")[2]
    assert [it.name for it in ROOT.glob("docs/*.md") if f"(docs/{it.name})" not in table] == []
