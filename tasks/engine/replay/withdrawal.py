"""Taking back a call that the code no longer awaits. What may have begun is seen through."""

from collections.abc import Mapping

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.outcomes import give_error
from onceward.core.engine.progress import Effect
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, waits
from onceward.tasks.engine.builtins import Builtin, invocation_of
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.replay.asks import Ask

WITHDRAWN = "withdrawn"


def can_withdraw(effect: Effect) -> bool:
    never_made = effect.attempt == 0 or effect.dismissed
    return bool(effect.call) and effect.phase == "ready" and never_made


def withdraw(execution: Execution, asks: Mapping[str, Ask]) -> None:
    """The asks are by their effects. A child is stopped, and its end is then the result."""
    draft = execution.draft
    effects = [draft.progress.effects[name] for name in asks]

    def in_sql(tx: Tx) -> None:
        # The latest first, since each puts what it was given at the front of a queue.
        for effect in reversed(effects):
            if effect.wait and not effect.wait.outlasts_stop:
                draft.add(waits.take(tx, draft.run.id, effect.wait.id))
        for effect in reversed(effects):
            tool = asks[effect.id].tool
            if effect.wait:
                stop = ev.StopRequested(reason="Its parent no longer awaits it.")
                runs.request_stop(tx, effect.wait.data["child_id"], stop)
            elif not (effect.answered and isinstance(tool, Builtin)):
                _give_up(draft, effect)
            elif effect.call and effect.answer:
                arguments = tool.validate(effect.call.arguments)
                if tool.take_back(tx, invocation_of(draft, effect), arguments, effect.answer):
                    _give_up(draft, effect)

    if any(effect.wait or effect.answered for effect in effects):
        execution.transact("withdraw", in_sql)
    else:
        for effect in effects:
            _give_up(draft, effect)


def _give_up(draft: Draft, effect: Effect) -> None:
    message = "The code cancelled this call before it was carried out."
    give_error(draft, effect, WITHDRAWN, message, "interrupted")
