"""A turn's view of its session: where its window stands, and how that gives way to a refusal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from onceward.core.conversation.history import History, Window
from onceward.core.conversation.inference import ContextOverflow, Model, ModelRefused
from onceward.core.conversation.messages import Message
from onceward.core.engine import events as ev
from onceward.core.engine.replies import FILTERED
from onceward.core.engine.transcript import Transcript
from onceward.core.limits import KIB
from onceward.core.turns import prompts, windows
from onceward.core.turns.prompts import Past
from onceward.core.turns.windows import PastTurn
from onceward.models.db.tx import Tx
from onceward.models.turns import history as history_rows
from onceward.service import history
from onceward.tasks.engine.execution import Execution
from onceward.tasks.turns.artifact_reader import mentions_artifact
from onceward.tasks.turns.model_memory import memory_of


@dataclass(frozen=True, slots=True)
class _Start:
    """All of it follows from runs that have ended, so no new draft can contradict it."""

    turns: Sequence[PastTurn]
    inherited: Window
    planned: Window


_NO_HISTORY = _Start((), Window(), Window())


class Conversation:
    def __init__(self, execution: Execution, bounds: History) -> None:
        self._execution = execution
        self._bounds = bounds
        self._start: _Start | None = None
        self._shown: tuple[Window, Past, bool] = (_NO_HISTORY.planned, Past(), False)

    @property
    def window(self) -> Window:
        assert self._start is not None
        return self._execution.draft.progress.window or self._start.inherited

    @property
    def _turns(self) -> Sequence[PastTurn]:
        assert self._start is not None
        return self._start.turns

    def open(self, model: Model) -> None:
        """Journal the window, if this turn is the one to move it."""
        draft = self._execution.draft
        if not history.has_history(draft.run, self._bounds, model.context_window):
            self._start = _NO_HISTORY
        elif self._start is None:
            self._start = self._execution.runtime.backend.read(lambda tx: self._plan(tx, model))
        if draft.progress.window is None and self._start.planned != self._start.inherited:
            draft.add(ev.HistoryWindow("moved", self._start.planned))

    @property
    def summary_due(self) -> bool:
        progress = self._execution.draft.progress
        window = progress.window
        if not self._bounds.summary or window is None or progress.summarised:
            return False
        return window.first > (window.summary.before if window.summary else window.oldest)

    def summary_request(self) -> tuple[str, list[Message]]:
        run, window = self._execution.draft.run, self.window
        return self._execution.runtime.backend.read(
            lambda tx: history.summary_request(tx, run, self._bounds, window)
        )

    def messages(self, own: Transcript | None = None) -> list[Message]:
        """The history, then `own`, which is by default the turn so far."""
        draft, window = self._execution.draft, self.window
        if self._turns and self._shown[0] is not window:
            if window.summary and window.summary.position == draft.run.position:
                self._execution.commit()  # Its text is read from the journal.
            known = memory_of(self._execution.runtime).past_turns
            past = self._execution.runtime.backend.read(
                lambda tx: history.shown(tx, draft.run, window, self._turns, known)
            )
            self._shown = (window, past, mentions_artifact(past.messages))
        own = own or draft.progress.transcript
        return prompts.messages_of(self._shown[1], own, window, draft.run.position)

    @property
    def mentions_artifact(self) -> bool:
        """Whether the history in the latest `messages` does."""
        return self._shown[2]

    def remedy_for(self, code: str, window: Window, messages: Sequence[Message]) -> str | None:
        """What could be left out of a request that was refused. Any thread may ask."""
        if code == ContextOverflow.code and windows.can_shorten(window, self._turns):
            return "shorten"
        if code == FILTERED and windows.withhold(window, self._turns) != window:
            return "withhold"
        own = self._execution.draft.progress.transcript
        codes = (ModelRefused.code, ContextOverflow.code)
        return (
            "drop_files" if code in codes and prompts.shows_optional_files(messages, own) else None
        )

    def withhold(self) -> bool:
        """Leave out more of what the filter may object to. False if nothing is left."""
        window = windows.withhold(self.window, self._turns)
        if changed := window != self.window:
            self._execution.draft.add(ev.HistoryWindow("refusal", window))
        return changed

    def drop_files(self) -> None:
        """The turn's own attachments always stay."""
        draft = self._execution.draft
        files_from = draft.run.position + bool(draft.progress.transcript.image_sizes)
        draft.add(ev.HistoryWindow("refusal", replace(self.window, files_from=files_from)))

    def restore(self) -> None:
        """Leaving things out did not help one model, so the next is shown them again."""
        assert self._start is not None
        draft = self._execution.draft
        window = draft.progress.untrimmed_window or self._start.inherited
        if window != self.window:
            draft.add(ev.HistoryWindow("moved", window))

    def shorten(self, model: Model, fixed_bytes: int, stated: int | None) -> None:
        """`fixed_bytes` are those of the instructions and tools."""
        draft, old, turns = self._execution.draft, self.window, self._turns
        run = draft.run

        def work(tx: Tx) -> Window:
            this_turn = history_rows.turns(tx, run, run.position, run.position + 1)
            own = fixed_bytes + sum(turn.size for turn in this_turn)
            tokens = windows.context_shown(own + windows.shown_bytes(old, turns), stated)
            new = windows.shorten(old, turns, own, stated)
            new = replace(new, learned=old.learned | {model.cooldown_key: tokens})
            room = max(new.budget // 6, KIB) if new.budget else 0
            return history.note_calls(tx, run, new, turns, old.first, 0, room)

        draft.add(ev.HistoryWindow("overflow", self._execution.runtime.backend.read(work)))

    def _plan(self, tx: Tx, model: Model) -> _Start:
        run, bounds = self._execution.draft.run, self._bounds
        turns = history.recent_turns(tx, run, bounds)
        key, memory = model.cooldown_key, memory_of(self._execution.runtime)
        inherited = history.inherited_from(tx, run, bounds, turns, memory.past_turns)
        learned = inherited.learned.get(key) or memory.context_window(key)
        budget = windows.budget_of(bounds, model.context_window, learned)
        return _Start(turns, inherited, history.advance(tx, run, bounds, inherited, turns, budget))
