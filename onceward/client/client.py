"""The client."""

from collections.abc import Generator, Mapping, Sequence
from copy import copy
from datetime import datetime
from typing import Any, Literal, Self

from onceward.client.delegates import Delegates
from onceward.client.plans import Plans
from onceward.client.schedules import Schedules
from onceward.client.scope import Scope
from onceward.client.scripts import Scripts
from onceward.client.settling import until_settled
from onceward.client.streams import Stream
from onceward.client.tenants import Tenants
from onceward.client.tickets import Tickets
from onceward.client.waiting import first
from onceward.client.workflows import Workflows
from onceward.core.api.commands import (
    AnswerCommand,
    Attachment,
    LookAgainCommand,
    Receipt,
    ResolveCommand,
    StopCommand,
    StopReceipt,
    TurnCommand,
    TurnReceipt,
)
from onceward.core.api.jobs import CompleteCommand, CompleteReceipt
from onceward.core.api.message_imports import ImportCommand, ImportReceipt
from onceward.core.api.removal import Removed
from onceward.core.api.streaming import StreamItem
from onceward.core.api.views import Run, SentRequest, Usage
from onceward.core.conversation.messages import Message
from onceward.core.definitions.agents import Agent
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.events import Decision, Event
from onceward.core.engine.priorities import Priority
from onceward.core.engine.runs import Status
from onceward.core.limits import Limits
from onceward.core.sessions.commands import ForkCommand, ForkReceipt, Retried, RetryCommand
from onceward.core.sessions.views import SessionSummary
from onceward.core.settings import load_settings
from onceward.models.reads.runs import RunFilter
from onceward.service import (
    artifacts,
    conversations,
    decisions,
    jobs,
    reads,
    requests,
    retries,
    sessions,
    turns,
)
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.cleanup import erasure
from onceward.service.conversations import SessionMessage


class Client:
    """Acts for one owner. It is safe across threads and after a fork."""

    def __init__(
        self,
        owner: str,
        *,
        database_url: str | None = None,
        broker_url: str | None = None,
        artifact_url: str | None = None,
    ) -> None:
        settings = load_settings(
            database_url=database_url, broker_url=broker_url, artifact_url=artifact_url
        )
        self._scope = _scope(Backend(settings), owner)

    @property
    def owner(self) -> str:
        return self._scope.owner

    @property
    def delegates(self) -> Delegates:
        return Delegates(self._scope)

    @property
    def plans(self) -> Plans:
        return Plans(self._scope)

    @property
    def schedules(self) -> Schedules:
        return Schedules(self._scope)

    @property
    def scripts(self) -> Scripts:
        return Scripts(self._scope)

    @property
    def tenants(self) -> Tenants:
        return Tenants(self._scope)

    @property
    def tickets(self) -> Tickets:
        return Tickets(self._scope)

    @property
    def workflows(self) -> Workflows:
        return Workflows(self._scope)

    def for_owner(self, owner: str) -> Self:
        """A client for another owner, on the same connections."""
        other = copy(self)
        other._scope = _scope(self._scope.backend, owner)
        return other

    def close(self) -> None:
        self._scope.backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(
        self,
        agent: str,
        text: str,
        *,
        key: str,
        session: str | None = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        attachments: Sequence[Attachment] = (),
        limits: Limits | None = None,
        if_busy: Literal["queue", "reject", "interrupt"] = "queue",
        at: datetime | None = None,
        priority: Priority = "normal",
        transaction: Transaction | None = None,
    ) -> TurnReceipt:
        """Accept a turn. With no session, it gets one of its own, named after the run."""
        command = self._scope.command(
            TurnCommand,
            key=key,
            agent=agent,
            text=text,
            session=session,
            run_id=run_id,
            metadata=metadata or {},
            attachments=attachments,
            limits=limits,
            if_busy=if_busy,
            at=at,
            priority=priority,
        )
        return turns.submit(self._scope.backend, command, transaction)

    def stop(
        self, run_id: str, *, key: str, by: str | None = None, reason: str | None = None
    ) -> StopReceipt:
        """After this returns, the run admits nothing new."""
        command = self._scope.command(StopCommand, key=key, run_id=run_id, by=by, reason=reason)
        return turns.stop(self._scope.backend, command)

    def get(self, run_id: str) -> Run:
        return reads.get(self._scope.backend, self.owner, run_id)

    def wait(self, run_id: str, timeout: float | None = None) -> Run:
        """Return once the run has ended or needs a person."""
        return first(self._scope.backend, until_settled(self._scope, run_id, timeout))

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        return reads.events(self._scope.backend, self.owner, run_id, after)

    def request(
        self,
        run_id: str,
        step: int | None = None,
        *,
        attempt: int | None = None,
        agent: Agent | None = None,
    ) -> SentRequest:
        """What a step sent to its model; by default the run's last request. It sends nothing.

        `agent` supplies what is never stored: model objects and structured settings.
        """
        return requests.sent(self._scope.backend, self.owner, run_id, step, attempt, agent)

    def stream(
        self, run_id: str, after: str | None = None, *, timeout: float | None = None
    ) -> Generator[StreamItem, None, None]:
        """Events and live text, through `turn/end`. To resume, give an item's cursor as `after`."""
        return Stream(self._scope, run_id, after, timeout).items()

    def transcript(
        self, session: str, *, before: str | None = None, turns: int = 1000
    ) -> list[SessionMessage]:
        """The newest turns, oldest first. For earlier ones, give the first `run_id` as `before`."""
        return conversations.transcript(self._scope.backend, self.owner, session, before, turns)

    def import_messages(
        self, session: str, messages: Sequence[Message | Mapping[str, Any]], *, key: str
    ) -> ImportReceipt:
        """Add a conversation held elsewhere to the end of a session. Nothing in it is executed."""
        command = self._scope.command(ImportCommand, key=key, session=session, messages=messages)
        return conversations.import_messages(self._scope.backend, command)

    def retry(
        self,
        run_id: str,
        *,
        key: str,
        limits: Limits | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> TurnReceipt:
        """Go on from where a failed or stopped run ended. No recorded effect is made again."""
        command = self._scope.command(
            RetryCommand, key=key, run_id=run_id, limits=limits, by=by, reason=reason
        )
        return retries.retry(self._scope.backend, command)

    def retry_failed(
        self,
        code: str,
        *,
        since: datetime,
        key: str,
        agent: str | None = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Retried:
        """Retry each run that has failed with this error code, unless its session has moved on."""
        return retries.retry_failed(
            self._scope.backend, self.owner, code, since, key=key, agent=agent, by=by, reason=reason
        )

    def fork(
        self, source: str, *, session: str, key: str, before: str | None = None
    ) -> ForkReceipt:
        """Copy the turns before a run into a new session. What later turns did still stands."""
        command = self._scope.command(
            ForkCommand, key=key, source=source, session=session, before=before
        )
        return sessions.fork(self._scope.backend, command)

    def sessions(
        self, *, agent: str | None = None, before: str | None = None, limit: int = 100
    ) -> list[SessionSummary]:
        """The newest first. For the next page, give the last one's `run_id` as `before`."""
        return sessions.list_sessions(
            self._scope.backend, self.owner, agent=agent, before=before, limit=limit
        )

    def usage(self, *, since: datetime | None = None) -> Usage:
        """The sum over the owner's runs, or over those accepted at or after `since`."""
        return conversations.usage(self._scope.backend, self.owner, since)

    def runs(
        self,
        *,
        session: str | None = None,
        status: Status | None = None,
        agent: str | None = None,
        before: str | None = None,
        limit: int = 100,
    ) -> list[Run]:
        """The newest first. For the next page, give the last run's id as `before`."""
        wanted = RunFilter(
            owner=self.owner, session=session, status=status, agent=agent, before=before
        )
        return reads.list_runs(self._scope.backend, wanted, limit)

    def artifact(self, artifact_id: str) -> Artifact:
        """The artifact's receipt."""
        return artifacts.describe(self._scope.backend, self.owner, artifact_id)

    def read_artifact(self, artifact_id: str, offset: int = 0, length: int | None = None) -> bytes:
        return artifacts.read(self._scope.backend, self.owner, artifact_id, offset, length)

    def approve(
        self,
        run_id: str,
        wait_id: str,
        *,
        key: str,
        by: str | None = None,
        reason: str | None = None,
        arguments: Mapping[str, Any] | None = None,
    ) -> Receipt:
        """`arguments` replace those of the call that have the same names. The model is told."""
        return self._answer(
            run_id, wait_id, key, outcome="approved", by=by, reason=reason, arguments=arguments
        )

    def deny(
        self,
        run_id: str,
        wait_id: str,
        *,
        key: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> Receipt:
        """The model is told, with the reason, and the turn goes on."""
        return self._answer(run_id, wait_id, key, outcome="denied", by=by, reason=reason)

    def answer(
        self,
        run_id: str,
        wait_id: str,
        value: Any,
        *,
        key: str,
        by: str | None = None,
        reason: str | None = None,
    ) -> Receipt:
        """Answer a question that the run asked."""
        return self._answer(
            run_id, wait_id, key, outcome="answered", value=value, by=by, reason=reason
        )

    def complete(
        self,
        effect_key: str,
        result: Any = None,
        *,
        key: str,
        error: str | None = None,
        by: str | None = None,
    ) -> CompleteReceipt:
        """Give the result of a job that a tool began, or the `error` with which it failed."""
        command = self._scope.command(
            CompleteCommand, key=key, effect_key=effect_key, result=result, error=error, by=by
        )
        return jobs.complete(self._scope.backend, command)

    def resolve(
        self,
        run_id: str,
        held_id: str,
        decision: Decision,
        *,
        key: str,
        result: Any = None,
        by: str | None = None,
        reason: str | None = None,
    ) -> Receipt:
        """Say what became of a held effect."""
        command = self._scope.command(
            ResolveCommand,
            key=key,
            run_id=run_id,
            held_id=held_id,
            decision=decision,
            result=result,
            by=by,
            reason=reason,
        )
        return decisions.resolve(self._scope.backend, command)

    def look_again(self, run_id: str, *, key: str) -> Receipt:
        """Have a held run's reconcilers asked now, and not at their next usual time."""
        command = self._scope.command(LookAgainCommand, key=key, run_id=run_id)
        return decisions.look_again(self._scope.backend, command)

    def erase_session(self, session: str, *, stop: bool = False) -> Removed:
        """Erase a session for good, with all that it launched. It is safe to repeat.

        While a run is unfinished this raises `unfinished_runs`, having stopped it if `stop` is set.
        """
        return erasure.erase_session(self._scope.backend, self.owner, session, stop=stop)

    def erase_owner(self, *, stop: bool = False) -> Removed:
        """Like `erase_session`, for everything that this client's owner has."""
        return erasure.erase_owner(self._scope.backend, self.owner, stop=stop)

    def _answer(self, run_id: str, wait_id: str, key: str, **fields: object) -> Receipt:
        command = self._scope.command(
            AnswerCommand, key=key, run_id=run_id, wait_id=wait_id, **fields
        )
        return decisions.answer(self._scope.backend, command)


def _scope(backend: Backend, owner: str) -> Scope:
    reads.check_optional_name("owner", "" if owner is None else owner)
    return Scope(backend, owner)
