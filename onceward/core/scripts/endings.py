"""How a script's run ends of its own accord."""

import json

from onceward.core.engine import artifacts
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.moves import end
from onceward.core.engine.runs import derived_id
from onceward.core.errors import Failure
from onceward.core.limits import INLINE_RESULT_BYTES
from onceward.core.scripts.records import add_record


def complete(draft: Draft, action: int, value: object, printed: bytes) -> None:
    """The result is always an artifact. A small one is the run's output as well."""
    data = json.dumps(value, ensure_ascii=False).encode()
    add_record(draft, "result", action, value=_attach(draft, "result", data, "application/json"))
    _keep_output(draft, printed)
    end(draft, value if len(data) <= INLINE_RESULT_BYTES else None)


def fail(draft: Draft, failure: Failure, printed: bytes) -> None:
    _keep_output(draft, printed)
    draft.add(ev.RunFailing(failure))
    end(draft)


def output_id(run_id: str) -> str:
    return derived_id(run_id, "script:output")


def _keep_output(draft: Draft, printed: bytes) -> None:
    if printed:
        _attach(draft, "output", printed, "text/plain; charset=utf-8")


def _attach(draft: Draft, name: str, data: bytes, media_type: str) -> str:
    run_id = draft.run.id
    artifact_id = derived_id(run_id, f"script:{name}")
    draft.attach(
        artifacts.stage(data, id=artifact_id, run_id=run_id, media_type=media_type, name=name)
    )
    return artifact_id
