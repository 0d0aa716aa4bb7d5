"""The form of a result depends on who reads it, and not on the name of the kind of run."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from onceward.core.engine.draft import Draft
from onceward.core.engine.events import ToolCalled
from onceward.core.engine.outcomes import give_result
from onceward.core.engine.results import encode_result
from onceward.core.engine.runs import RunConfig, RunRecord, RunSpec
from onceward.core.limits import DEFAULT_LIMITS

PNG = b"\x89PNG\r\n\x1a\n\xff\xfe IEND"


@pytest.mark.parametrize(("model", "images"), [("", 0), ("a-model", 1)])
def test_only_a_run_with_a_model_has_an_image_prepared_for_one(model, images):
    run = RunRecord(
        **dict.fromkeys(("id", "session_id"), str(uuid4())),
        **dict.fromkeys(("owner", "session", "kind", "agent"), "scan"),
        **dict.fromkeys(("position", "version", "seq"), 1),
        parent_id=None,
        spec=RunSpec(),
        config=RunConfig(limits=DEFAULT_LIMITS, tools=("scan",), model=model),
        now=datetime.now(UTC),
    )
    draft = Draft(run, ())
    draft.add(ToolCalled("1.0", "call-1", "scan", {}))
    give_result(draft, draft.progress.effects["1.0"], "ok", encode_result(PNG))
    assert len(draft.progress.results["1.0"].images) == images
