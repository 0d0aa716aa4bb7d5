"""The program that a script runs in. It is started by path, and imports nothing of Onceward.

It forks at once. The first process, the warden, runs none of the script's code, so it can always
report how the second ended, and end it when the worker is gone.

To the worker go lines of JSON. From it comes a line with a form and a size, then that many bytes.
"""

import _thread
import json
import os
import resource
import signal
import sys

_FILENAME = "<script>"
_MESSAGE_CHARACTERS = 4000
_STARTS_A_PROCESS = frozenset(
    ("os.fork", "os.forkpty", "os.exec", "os.posix_spawn", "os.system", "subprocess.Popen")
)


class ActionError(Exception):
    """An action failed or was refused. `code` says why."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message


def decimal_as_text(value: object) -> object:
    """A tool's `Decimal` parameter reads text exactly, which it could not a float."""
    from decimal import Decimal

    return str(value) if isinstance(value, Decimal) else json.JSONEncoder().default(value)


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._reader = os.fdopen(descriptor, "rb", closefd=False)
        self._writer = os.fdopen(descriptor, "wb", closefd=False)
        self.unanswered = False

    def send(self, kind: str, **fields: object) -> None:
        # Only for a call: state that came back as text would not be what the script saved.
        default = decimal_as_text if kind == "call" else None
        message = {"kind": kind, **fields}
        line = json.dumps(message, ensure_ascii=False, allow_nan=False, default=default)
        data = line.encode() + b"\n"
        self.unanswered = True
        self._writer.write(data)
        self._writer.flush()

    def receive(self) -> object:
        line = self._reader.readline()
        while not line:
            signal.pause()  # The warden is about to end us. An exception could be caught.
        header = json.loads(line)
        data = self._reader.read(header["size"])
        self.unanswered = False
        if header["error"]:
            raise ActionError(header["error"], data.decode(errors="replace"))
        if header["form"] == "json":
            return json.loads(data)
        return data.decode() if header["form"] == "text" else data


class ScriptContext:
    """The `ctx` of a script's entry point."""

    ActionError = ActionError

    def __init__(self, channel: Channel, script_id: str, target: str | None, state: object) -> None:
        self.script_id = script_id
        self.target = target
        self._channel = channel
        self._state = state
        self._asked = False
        self._enterable = False
        self._busy = _thread.allocate_lock()

    @property
    def state(self) -> object:
        """The state of the last checkpoint, or None before the first."""
        # A script that acts before it looks would, entered at a checkpoint, do it all again.
        self._enterable |= not self._asked
        return self._state

    def call(self, tool: str, /, **arguments: object) -> object:
        """Have the fleet call a tool, and return its result."""
        return self._ask("call", tool=tool, arguments=arguments)

    def checkpoint(self, name: str, state: object = None) -> None:
        """Save the state. It is durable when this returns."""
        self._ask("checkpoint", name=name, state=state, enterable=self._enterable)
        self._state = json.loads(json.dumps(state))  # As it will be when entered here.

    def _ask(self, kind: str, **fields: object) -> object:
        if not self._busy.acquire(blocking=False):
            raise ActionError("action_in_progress", f"A {kind} is refused during an action.")
        try:
            if self._channel.unanswered:  # A signal, say. Its answer would pass for this one's.
                message = f"A {kind} is refused, since the script broke off an earlier request."
                raise ActionError("action_in_progress", message)
            self._asked = True
            self._channel.send(kind, **fields)
            return self._channel.receive()
        finally:
            self._busy.release()


def run_script(channel: Channel) -> None:
    job = channel.receive()
    assert isinstance(job, dict)
    confine(job["memory_bytes"], job["file_bytes"])
    context = ScriptContext(channel, job["script_id"], job["target"], job["state"])
    # A module of its own, since dataclasses and pickle look a class's module up.
    module = sys.modules["script"] = type(sys)("script")
    vars(module).update(exit=sys.exit, quit=sys.exit)
    try:
        exec(compile(job["source"], _FILENAME, "exec"), vars(module))
        value = vars(module)[job["entry"]](context, job["inputs"])
        with context._busy:  # Another of its threads may still be in an action.
            channel.send("finish", value=value)
    except BaseException as error:
        with context._busy:
            channel.send("raised", code=code_of(error), message=describe(error, job))


def confine(memory_bytes: int, file_bytes: int) -> None:
    """Guards against mistakes. Code that means to can get around them."""
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: file_bytes}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory_bytes
    for which, wanted in limits.items():
        ceiling = resource.getrlimit(which)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(which, (limit, limit))

    def refuse_processes(event: str, arguments: tuple[object, ...]) -> None:
        if event in _STARTS_A_PROCESS:
            raise PermissionError("A script may not start a process. Call a tool that does.")

    sys.addaudithook(refuse_processes)


def code_of(error: BaseException) -> str:
    if isinstance(error, ActionError):
        return error.code if error.code == "permission_denied" else "action_failed"
    return "memory_limit" if isinstance(error, MemoryError) else "script_error"


def describe(error: BaseException, job: dict[str, int]) -> str:
    where, frame = " as its result was encoded", error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == _FILENAME:
            where = f" on line {frame.tb_lineno}"
        frame = frame.tb_next
    if isinstance(error, MemoryError):
        return f"The script ran out of memory{where}. Its limit is {job['memory_bytes']} bytes."
    text = str(error).encode(errors="backslashreplace").decode()
    if len(text) > _MESSAGE_CHARACTERS:
        text = f"{text[:_MESSAGE_CHARACTERS]} [{len(text) - _MESSAGE_CHARACTERS} more characters]"
    return f"The script raised {type(error).__name__:.200}{where}: {text}"


def keep_watch(script: int, worker: int, channel: Channel) -> None:
    dismissed = False

    def end_script(*_: object) -> None:
        nonlocal dismissed
        dismissed = True
        os.kill(script, signal.SIGKILL)

    def check_worker(*_: object) -> None:
        # A pipe that closes would not do: whatever a tool forks inherits its other end.
        if os.getppid() != worker:
            end_script()

    signal.signal(signal.SIGTERM, end_script)
    signal.signal(signal.SIGALRM, check_worker)
    signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    status = os.waitpid(script, 0)[1]
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM, signal.SIGALRM))
    if not dismissed:  # Else nobody reads, and a full channel would block.
        channel.send("exited", status=os.waitstatus_to_exitcode(status))


def main() -> None:
    channel, worker, folder = Channel(int(sys.argv[1])), int(sys.argv[2]), sys.argv[3]
    signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGTERM,))
    script = os.fork()
    if script == 0:
        try:
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            run_script(channel)
        finally:
            os._exit(1)  # The worker hears of this only if nothing else was sent.
    try:
        keep_watch(script, worker, channel)
    finally:
        try:
            if os.getppid() != worker:
                from shutil import rmtree  # Slow to import, and rarely needed.

                rmtree(folder, ignore_errors=True)
        finally:
            os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
