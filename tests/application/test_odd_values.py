"""What application code returns or raises may be stranger than its author knows."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass, field

import pytest
import sqlalchemy as sa
from pydantic import BaseModel, Field

from onceward import Agent, ToolError, tool
from onceward.core.conversation.inference import Model
from onceward.testing import Call, ScriptedModel
from tests.turns.parts import Act, acting, agent_of, results


class Problems(Exception):
    """False, as any empty collection is."""

    def __len__(self):
        return 0


def test_an_exception_that_is_false_is_still_an_exception(any_rig):
    @tool
    async def act():
        raise Problems

    assert any_rig.run(agent_of(Call("act"), "done", tools=[act])).status == "reconciling"


def test_a_predicate_that_raises_such_an_exception_asks(any_rig):
    def is_large():
        raise Problems

    act = Act(approval=is_large)
    assert (any_rig.run(acting(act)).status, act.calls) == ("waiting", [])


class OutOfStock(ToolError):
    def __init__(self, item):
        self.item = item


class Unprintable(ToolError):
    def __init__(self):
        super().__init__(self)

    def __str__(self):
        raise ValueError


def test_a_tool_error_need_not_call_its_base(any_rig):
    run = any_rig.run(acting(Act(OutOfStock("tea"))))
    (result,) = results(any_rig, run.id)
    assert (result.code, result.content) == ("tool_error", "OutOfStock: tea")


def test_a_tool_whose_error_cannot_be_read_is_never_said_not_to_have_run(any_rig):
    run = any_rig.run(acting(Act(Unprintable())))
    assert (run.status, results(any_rig, run.id)) == ("reconciling", [])


@pytest.mark.parametrize("layer", ["sqlalchemy", "driver"])
def test_a_tool_and_on_event_may_return_the_cursor_of_a_write(rig, layer):
    url = rig.settings.database_url.replace("postgresql:", "postgresql+psycopg:")
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql("create table orders (n int)")

    def write(_):
        with engine.begin() as connection:
            if layer == "driver":
                return connection.connection.cursor().execute("insert into orders values (1)")
            return connection.exec_driver_sql("insert into orders values (1)")

    agent = acting(Act(write))
    node, run_id = rig.node(agent, on_event=write), rig.submit(agent)
    assert (node.execute(run_id), results(rig, run_id)[0].content) == ("completed", "[]")
    assert rig.do_chores(node) == ["delivered"]
    assert rig.rows(sa.text("select n from orders")) == [(1,), (1,)]


def test_a_models_excluded_fields_stay_out_when_another_is_lazy(any_rig):
    class Account(BaseModel):
        orders: Iterable[int]
        token: str = Field(exclude=True)

    run = any_rig.run(acting(Act(Account(orders=[1], token="secret"))))
    assert json.loads(results(any_rig, run.id)[0].content) == {"orders": [1]}


def test_what_a_model_function_gives_is_used_as_it_is(any_rig):
    @dataclass
    class Counting(Model):
        name: str = "counting"
        numbers: Iterable[int] = field(default_factory=itertools.count)

        def start(self, request, listener):
            return ScriptedModel([str(next(self.numbers))]).start(request, listener)

    model = Counting()
    agent = Agent("a", model=lambda _: model)
    assert [any_rig.run(agent).text for _ in range(2)] == ["0", "1"]
