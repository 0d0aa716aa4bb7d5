import asyncio
import inspect
import subprocess
import sys
from uuid import uuid4

import pytest

from onceward import AsyncClient, Attachment, Client, NotFound
from tests.client.agents import CAREFUL, PLAIN


def methods(kind):
    members = inspect.getmembers(kind, inspect.isfunction)
    return {name: member for name, member in members if not name.startswith("_")}


def test_both_clients_have_the_same_methods_and_parameters():
    def parameters(kind):
        return {name: inspect.signature(it).parameters for name, it in methods(kind).items()}

    assert parameters(AsyncClient) == parameters(Client)


async def settled(result):
    return [item async for item in result] if inspect.isasyncgen(result) else await result


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_no_method_reaches_another_owners_things(rig, database_url, redis_url, kind):
    run = rig.run(CAREFUL, session="s", attachments=[Attachment(data=b"x", media_type="a/b")])
    wait, journal = run.waits[0].id, rig.client.events(run.id)
    bob = kind("alice", database_url=database_url, broker_url=redis_url).for_owner("bob")

    def call(name, *arguments, **options):
        method = getattr(bob, name)
        if "key" in inspect.signature(method).parameters:
            options["key"] = name
        result = method(*arguments, **options)
        return asyncio.run(settled(result)) if kind is AsyncClient else result

    by_id = {
        **dict.fromkeys(("get", "wait", "events", "stream", "stop", "request"), (run.id,)),
        **dict.fromkeys(("artifact", "read_artifact"), (run.artifacts[0].id,)),
        **dict.fromkeys(("approve", "deny"), (run.id, wait)),
        "retry": (run.id,),
        "complete": (str(uuid4()),),  # tests/people tries a key that exists.
        "answer": (run.id, wait, "yes"),
        "look_again": (run.id,),
        "resolve": (run.id, "1.0@1", "abandon"),
    }
    for name, (theirs, *rest) in by_id.items():
        messages = set()
        for wanted in (theirs, str(uuid4())):
            with pytest.raises(NotFound) as caught:
                call(name, wanted, *rest)
            messages.add(caught.value.message.replace(wanted, "ID"))
        assert len(messages) == 1

    # A session's name is its owner's own, so these find or make a session of Bob's.
    assert call("runs") == call("runs", session="s") == call("transcript", "s") == []
    assert call("usage").requests == 0
    assert call("sessions") == []
    assert not call("retry_failed", "any", since=run.created_at).retried
    with pytest.raises(NotFound):
        call("fork", "s", session="copy")
    for name, arguments in (("runs", ()), ("sessions", ()), ("transcript", ("s",))):
        with pytest.raises(NotFound):
            call(name, *arguments, before=run.id)
    call("import_messages", "s", [{"role": "user", "content": "mine"}])
    call("submit", "plain", "mine", session="s", if_busy="interrupt")
    call("stop", call("runs")[0].id)
    rig.do_chores(rig.node())
    assert call("erase_session", "s").runs == 2
    assert call("erase_owner").runs == 0
    assert rig.client.events(run.id) == journal
    assert [it.id for it in rig.client.runs(session="s")] == [run.id]
    call("close")

    by_name = {"runs", "transcript", "usage", "import_messages", "submit", "close", "for_owner"}
    by_name |= {"erase_session", "erase_owner", "sessions", "retry_failed", "fork"}
    assert by_id.keys() | by_name == methods(kind).keys()


def test_threads_that_share_a_client_and_its_keys_make_each_run_once(rig):
    def submit(number):
        return rig.client.submit("plain", "go", key=f"k{number % 10}", session="s").run_id

    made = [rig.in_background(submit, number) for number in range(40)]
    assert {it.result(60) for it in made} == {run.id for run in rig.client.runs()}
    assert len(rig.client.runs()) == 10


FORKING = """
import asyncio, os, sys
from onceward import AsyncClient, Client, WaitTimeout

urls = dict(database_url=sys.argv[1], broker_url=sys.argv[2])
client, async_client = Client("alice", **urls), AsyncClient("alice", **urls)

def use(name):
    run_id = client.submit("plain", "go", key=name).run_id
    try:
        asyncio.run(async_client.wait(run_id, timeout=0.01))
    except WaitTimeout:
        return run_id

use("before")
if os.fork() == 0:
    run_id = use("child")
    print(run_id, flush=True)
    print(asyncio.run(async_client.wait(run_id, timeout=60)).status, flush=True)
    client.close()
    os._exit(0)
os.wait()
use("after")
heavy = {"anthropic", "openai", "pydantic_ai", "mcp", "celery", "kombu", "fastapi", "starlette"}
print(len(client.runs()), sorted(heavy & set(sys.modules)))
"""


@pytest.mark.first_on("postgresql")
def test_clients_work_after_a_fork_and_import_no_model_sdk_celery_or_fastapi(
    rig, database_url, redis_url
):
    command = [sys.executable, "-c", FORKING, database_url, redis_url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        rig.resume(PLAIN, process.stdout.readline().strip())
        assert process.stdout.read() == "completed\n3 []\n"
