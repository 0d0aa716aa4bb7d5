"""What a workflow returns, as its client and its parent are given it."""

import json
from dataclasses import dataclass
from typing import Any

from onceward.core.definitions.workflows import Workflow
from onceward.core.engine.results import Encoded
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import ConfigurationError, InputTooLarge
from onceward.core.limits import INPUT_BYTES
from onceward.core.workflows import values
from onceward.core.workflows.plain import Unstorable, as_plain
from onceward.core.workflows.runs import Origin


@dataclass(frozen=True, slots=True)
class Output:
    plain: Any
    for_parent: Encoded | None


def output_of(workflow: Workflow, run: RunRecord, value: Any) -> Output:
    """It may run the application's validators, so it is called as part of the code."""
    what, for_parent = f"the result of workflow {workflow.name}", None
    try:
        plain = as_plain(value)
    except Unstorable as error:
        raise unstorable(what, str(error)) from None
    if len(json.dumps(plain, ensure_ascii=False).encode()) > INPUT_BYTES:
        raise InputTooLarge(f"A workflow may return {INPUT_BYTES} bytes. Return a reference.")
    if Origin.of(run).waiter:
        for_parent = values.encode(value, values.returned_by(workflow._function))
        if for_parent.media_type == values.UNSTORABLE:
            raise unstorable(what, for_parent.data.decode())
    return Output(plain, for_parent)


def unstorable(what: str, problem: str) -> ConfigurationError:
    return ConfigurationError(f"In {what}, {problem}. {values.REMEDY}", code="value_not_storable")
