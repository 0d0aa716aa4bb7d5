"""The adapters' tests again, on the oldest versions that the extras allow."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from tests.support.cluster import ROOT

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.long
@pytest.mark.timeout(900)
def test_the_oldest_versions_work(tmp_path):
    """They are laid over this environment, which has the newest."""
    needs = [EXTRAS[it][0] for it in ("pydantic-ai", "openai-agents", "langchain")]
    oldest = dict(re.match(r"([\w-]+)>=([\d.]+)", it).groups() for it in needs)
    oldest["pydantic-graph"] = oldest["pydantic-ai-slim"]
    pins = [f"{name}=={version}" for name, version in oldest.items()]
    install = [ROOT / ".tools/uv/bin/uv", "pip", "install", "--quiet", "--no-deps"]
    subprocess.run([*install, "--python", sys.executable, "--target", tmp_path, *pins], check=True)

    def python(*arguments):
        env = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        options = {"cwd": ROOT, "env": env | {"PYTHONPATH": str(tmp_path)}, "text": True}
        return subprocess.run([sys.executable, *arguments], capture_output=True, **options)

    where = "import agents, langchain, pydantic_ai as ai; print(agents, langchain, ai)"
    assert python("-c", where).stdout.count(str(tmp_path)) == 3
    done = python("-m", "pytest", "-q", "-m", "not long", "tests/adopted")
    assert done.returncode == 0, done.stdout[-8000:]
