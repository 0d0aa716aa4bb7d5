"""Models that behave as providers do in a long chat."""

from pydantic_core import to_json

from onceward import Agent
from onceward.core.conversation.inference import ModelReply
from onceward.core.conversation.messages import File, Message, Text, ToolCall
from onceward.models.engine import commits, runs
from onceward.testing import Call
from tests.turns.parts import Recorded


def reply(*parts, finish="stop", **fields):
    """A script's entry. A part is text, or a call as (tool, arguments)."""
    made = [Text(p) if isinstance(p, str) else ToolCall(f"c{n}", *p) for n, p in enumerate(parts)]
    message = Message("assistant", tuple(made))
    return lambda _: ModelReply(message=message, finish_reason=finish, **fields)


def failing(*errors, then="hi"):
    """A script's entry that raises each error once."""
    left = list(errors)

    def entry(request):
        if left:
            raise left.pop(0)
        return then(request) if callable(then) else then

    return entry


def sent(request):
    """All that the request shows the model, files included."""
    files = [p for message in request.messages for p in message.parts if isinstance(p, File)]
    read = b"".join(request.read_file(file.artifact_id) for file in files)
    return (to_json(request.messages) + read).decode(errors="replace")


def question(request):
    return next(m.text for m in reversed(request.messages) if m.role == "user")


class Chat(Recorded):
    """Calls `act(n)` when told "act N", and else says "ok". `check` may refuse a request first."""

    def __init__(self, check=lambda request: None, summary="They talked.", **options):
        super().__init__([self._say] * 20, **options)
        self._check, self._summary = check, summary

    def _say(self, request):
        if (refusal := self._check(request)) is not None:
            return refusal
        if request.step == 0:
            return self._summary(request) if callable(self._summary) else self._summary
        words = question(request).split()
        acts = words[:1] == ["act"] and request.messages[-1].role == "user"
        return Call("act", n=int(words[1])) if acts else "ok"


class Session:
    def __init__(self, rig, model, **options):
        self.rig, self.model, self.agent = rig, model, Agent("a", model=model, **options)
        self.node = rig.node(self.agent)

    def say(self, text, **options):
        run_id = self.rig.submit(self.agent, text, session="s", **options)
        self.node.execute(run_id)
        return self.rig.client.get(run_id)

    def talk(self, *texts):
        for text in texts:
            run = self.say(text)
            assert run.status == "completed", run.error
        return run

    @property
    def last(self):
        return sent(self.model.requests[-1])


def journal(rig, run_id, change):
    """Write to a run as some other worker did: `change` is given its draft."""

    def work(tx):
        draft = runs.load(tx, run_id, lock=True)
        change(draft)
        commits.write(tx, draft)

    rig.backend.commit("test", work)


def run_family(rig, parent):
    node, run_id = rig.node(parent), rig.submit(parent)
    assert node.execute(run_id) == "waiting"
    node.execute(rig.client.get(run_id).waits[0].data["child_id"])
    assert node.execute(run_id) == "completed"
    return run_id
