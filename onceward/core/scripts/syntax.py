"""What is wrong with a script's source, found without running it.

This file is also run by path, in a process of its own, so it imports nothing of Onceward.
"""

import ast
import gc
import json
import resource
import signal
import sys
from collections.abc import Callable


def find_problem(source: str, entry: str, compiled: Callable[[], object] = tuple) -> str | None:
    """`compiled` is called once the step whose cost has no bound is over."""
    if "\0" in source:
        line = source.count("\n", 0, source.index("\0")) + 1
        return f"Line {line} holds a NUL character. Save the script as UTF-8."
    try:
        compile(source, "<script>", "exec", dont_inherit=True)  # Finds more than parsing does.
        compiled()
        module = ast.parse(source)
    except SyntaxError as error:
        return f"Syntax error on line {error.lineno}: {error.msg[:300]}."
    except (RecursionError, MemoryError):
        return "The source nests too deeply, or is too dense, for Python to read. Simplify it."
    return _entry_problem(module, entry)


def _entry_problem(module: ast.Module, entry: str) -> str | None:
    kinds = ast.FunctionDef | ast.AsyncFunctionDef
    found = [node for node in module.body if isinstance(node, kinds) and node.name == entry]
    wanted = f"def {entry}(ctx, inputs)"
    if not found:
        return f"The script has no entry point. Write `{wanted}` at its top level."
    function, arguments = found[-1], found[-1].args
    taken = len(arguments.posonlyargs) + len(arguments.args)
    takes_two = taken - len(arguments.defaults) <= 2 and (taken >= 2 or arguments.vararg)
    if isinstance(function, ast.AsyncFunctionDef) or not takes_two or None in arguments.kw_defaults:
        return f"The entry point on line {function.lineno} must be a plain `{wanted}`."
    return None


def main() -> None:
    job = json.load(sys.stdin.buffer)
    gc.disable()
    if sys.platform == "linux":
        ceiling = resource.getrlimit(resource.RLIMIT_AS)[0]
        if ceiling == resource.RLIM_INFINITY or ceiling > job["memory_bytes"]:
            resource.setrlimit(resource.RLIMIT_AS, (job["memory_bytes"],) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (resource.getrlimit(resource.RLIMIT_CPU)[1],) * 2)
    # The timer counts CPU time, so a busy machine refuses no more than an idle one. Its signal
    # ends the process, even inside the compiler.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    signal.setitimer(signal.ITIMER_PROF, job["seconds"])
    problem = find_problem(
        job["source"], job["entry"], lambda: signal.setitimer(signal.ITIMER_PROF, 0)
    )
    json.dump(problem, sys.stdout)


if __name__ == "__main__":
    main()
