"""Requests generated from the router's OpenAPI schema, so a new route is covered by itself."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from onceward import Attachment
from tests.client.agents import CAREFUL
from tests.support.rig import Rig


# PostgreSQL is the stricter of the two about NUL, UUIDs and the size of numbers.
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("database_url", "requests"),
    [
        ("postgresql", 3),
        pytest.param("postgresql", 50, marks=pytest.mark.long),
        pytest.param("sqlite", 10, marks=pytest.mark.long),
    ],
    indirect=["database_url"],
)
def test_no_generated_request_gets_a_server_error(database_url, requests, redis_url, mount):
    with Rig(database_url, redis_url) as rig:
        run = rig.run(CAREFUL, session="s", attachments=[Attachment(data=b"x", media_type="a/b")])
        rig.stop(run.id)
        rig.do_chores(rig.node(CAREFUL))  # The stream of a run that has not ended never ends.
        assert rig.client.get(run.id).ended
        real = {"run_id": run.id, "artifact_id": run.artifacts[0].id, "session": "s"}
        real |= {"planner": "plain"}
        schema = schemathesis.openapi.from_asgi("/openapi.json", mount(rig, owner=lambda: "alice"))
        statuses = set()

        def examine(operation):
            modes = [operation.as_strategy(generation_mode=mode) for mode in GenerationMode]

            @seed(1)
            @settings(
                max_examples=requests,
                deadline=None,
                database=None,
                phases=[Phase.generate],
                suppress_health_check=list(HealthCheck),
            )
            @given(st.one_of(modes), st.booleans())
            def send(case, existing):
                if existing:  # Else nearly every request would stop at "not found".
                    path = case.path_parameters or {}
                    path.update({name: real[name] for name in path.keys() & real.keys()})
                    if isinstance(case.body, dict) and "agent" in case.body:
                        case.body["agent"] = "plain"
                statuses.add(case.call_and_validate(checks=[not_a_server_error]).status_code)

            send()

        for operation in schema.get_all_operations():
            examine(operation.ok())
    assert {200, 404, 422} <= statuses
