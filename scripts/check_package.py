"""Check Onceward as users get it: from the wheel and from a git URL, away from this checkout.

The git URL gives the last commit. The wheel is built from the working tree, through the sdist.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
LINKED = ("models", "tasks", "workers")
MOVED = {"testing/pytest_plugin.py": "../onceward_pytest.py"}
# Nothing may lead an installed copy back to the checkout, or to a developer's own servers.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("ONCEWARD_", "PYTHONPATH", "VIRTUAL_ENV"))
}


def run(*command: str | Path, cwd: Path, **variables: str) -> None:
    print("+", *command, flush=True)
    status = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, timeout=600).returncode
    if status != 0:
        sys.exit(f"{Path(command[0]).name} exited with status {status}.")


def source_files(*which: str) -> set[str]:
    """The files that git lists, each at its place in an installed copy."""
    listing = subprocess.check_output(["git", *which, "onceward", *LINKED], cwd=CHECKOUT, text=True)
    names = {name.removeprefix("onceward/") for name in listing.splitlines()}
    return {MOVED.get(name, name) for name in names - set(LINKED)}


def install(uv: Path, requirement: str, folder: Path, expected: set[str]) -> None:
    run(uv, "venv", "--quiet", "--python", sys.executable, folder, cwd=folder.parent)
    run(uv, "pip", "install", "--quiet", "--python", folder, requirement, cwd=folder)
    (site,) = folder.glob("lib/python*/site-packages")
    if missing := sorted(name for name in expected if not (site / "onceward" / name).is_file()):
        sys.exit(f"{requirement} lacks: {', '.join(missing)}")
    if strays := [name for name in (*LINKED, "tests") if (site / name).exists()]:
        sys.exit(f"{requirement} installs outside its own package: {', '.join(strays)}")
    print(f"All {len(expected)} files are installed.", flush=True)


def run_demo(environment: Path, application: Path) -> None:
    """Run it where a top-level import of `models`, `tasks` or `workers` would fail loudly."""
    application.mkdir()
    for name in LINKED:
        trap = f"raise SystemExit('Onceward imported the {name}.py of the application.')\n"
        (application / f"{name}.py").write_text(trap)
    run(environment / "bin/onceward", "demo", cwd=application, PYTHONPATH=str(application))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--uv", type=Path, required=True, help="the uv program")
    parser.add_argument("--no-demo", action="store_true", help="check only what is installed")
    arguments = parser.parse_args()
    uv = arguments.uv.absolute()
    deleted = source_files("ls-files", "--deleted")
    working = source_files("ls-files", "--cached", "--others", "--exclude-standard") - deleted
    committed = source_files("ls-tree", "-r", "--name-only", "HEAD")

    with tempfile.TemporaryDirectory(prefix="onceward-package-") as temporary:
        work = Path(temporary)
        # With neither --sdist nor --wheel, uv builds the wheel from the sdist.
        run(uv, "build", "--quiet", "--python", sys.executable, "-o", work, CHECKOUT, cwd=work)
        (wheel,) = work.glob("*.whl")
        for name, requirement, expected in (
            ("wheel", str(wheel), working),
            ("git", f"git+{CHECKOUT.as_uri()}", committed),
        ):
            install(uv, requirement, work / name, expected)
            if not arguments.no_demo:
                run_demo(work / name, work / f"{name}-application")


if __name__ == "__main__":
    main()
