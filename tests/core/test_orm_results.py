"""What the model is given when a tool returns something of an ORM's."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
import sqlmodel
from sqlalchemy import orm

from onceward import Agent, tool
from onceward.testing import Call, Harness, ScriptedModel

# In a process of its own, since Django's settings are global.
DJANGO = """
import sys, django
from django.conf import settings
settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[1]}},
    INSTALLED_APPS=["django.contrib.contenttypes"],
)
django.setup()
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from tests.core.test_orm_results import run_tool
with connection.schema_editor() as editor:
    editor.create_model(ContentType)
row = ContentType.objects.create(app_label="a", model="b")
async def look():
    return [row, ContentType.objects.all(), ContentType.objects.values_list("model", flat=True)]
print(run_tool(look)[1][0])
"""


def run_tool(function):
    made = tool(name="act")(function)
    with Harness(Agent("clerk", model=ScriptedModel([Call(made), "Done."]), tools=[made])) as h:
        run = h.run("clerk", "Go")
        events = h.client.events(run.id)
        return run.status, [it.data.content for it in events if it.type == "tool/result"]


def test_djangos_objects_and_querysets_give_their_data_even_from_an_async_tool(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", DJANGO, tmp_path / "db"])
    row = {"id": 1, "app_label": "a", "model": "b"}
    assert json.loads(printed) == [row, [row], ["b"]]


def test_a_sqlmodel_object_that_a_commit_expired_gives_its_data(tmp_path):
    class Base(sqlmodel.SQLModel, registry=orm.registry()): ...

    class Order(Base, table=True):
        id: int | None = sqlmodel.Field(default=None, primary_key=True)
        item: str

    engine = sa.create_engine(f"sqlite:///{tmp_path}/db")
    Base.metadata.create_all(engine)
    with sqlmodel.Session(engine) as session:
        session.add(order := Order(item="kettle"))
        session.commit()
        assert run_tool(lambda: order) == ("completed", ['{"id":1,"item":"kettle"}'])
    engine.dispose()


@contextmanager
def paying():
    yield


@pytest.mark.parametrize("lazy", [paying, lambda: orm.Session().query(sa.text("1"))])
def test_a_result_that_never_ran_or_fails_to_is_no_success(lazy):
    assert run_tool(lambda: lazy()) == ("reconciling", [])
