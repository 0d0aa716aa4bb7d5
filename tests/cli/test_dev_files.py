"""What `dev` makes of a `.env`, and which saves it reloads for."""

from contextlib import closing
from pathlib import Path

import pytest

from onceward.core.errors import ConfigurationError
from onceward.workers.dev.env_file import read_env_file
from onceward.workers.dev.source_watch import SourceWatch, source_folder
from tests.support.waiting import until


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / ".env").write_bytes(data)
        return read_env_file(tmp_path / ".env")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "KEY=a=é#1\nB=2",
        "\ufeffKEY=a=é#1\r\nB=2\r\n",
        "KEY=a=é#1\rB=2\r",
        "export KEY='a=é#1'\nexport B=\"2\"\n",
        "# Keys\n\n  KEY = a=é#1  # live\nB=1\nB=2\n",
    ],
)
def test_an_env_file_means_the_same_however_it_was_saved(read, text):
    file = read(text.encode())
    assert (file.variables, file.bad_lines) == ({"KEY": "a=é#1", "B": "2"}, [])


def test_a_reference_in_an_env_file_prefers_the_real_environment(read, monkeypatch):
    monkeypatch.setenv("SHOP_HOST", "real")
    file = read(b"SHOP_HOST=file\nSHOP_PORT=1\nURL=${SHOP_HOST}:${SHOP_PORT}/pa$$word")
    assert file.variables["URL"] == "real:1/pa$$word"


def test_lines_that_set_no_variable_are_given_by_number(read):
    file = read("A=1\n\n\nB: 2\nsk-pasted\n'C=D'=3\n\u200bE=4\nF=5\nG=\"open\n".encode())
    assert (file.variables, file.bad_lines) == ({"A": "1", "F": "5"}, [4, 5, 6, 7, 9])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_an_env_file_in_another_encoding_is_refused_by_name(read, encoding):
    with pytest.raises(ConfigurationError, match=r"\.env .*Save it as UTF-8"):
        read(("KEY=é" if encoding == "cp1252" else "KEY=e").encode(encoding))


def test_a_virtual_environment_called_env_is_no_env_file(tmp_path):
    (tmp_path / ".env").mkdir()
    assert read_env_file(tmp_path / ".env").variables == {}


def test_only_the_applications_own_files_cause_a_reload(tmp_path):
    project, secrets = tmp_path / ".hidden" / "shop", tmp_path / "secrets"
    ignored = [".onceward/a.py", ".venv/a.py", "env/bin/a.py", "node_modules/a.py", "conda/a.py"]
    ignored += ["lib/site-packages/a.py", ".#shop.py", "shop.py~", "notes.txt"]
    wanted = ["shop.py", "tools/mail.py", "prompts/support.md"]
    for name in [*ignored, *wanted, "env/pyvenv.cfg", "conda/conda-meta/history"]:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).touch()
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "a.py").touch()
    secrets.touch()
    (project / ".env").symlink_to(secrets)

    seen = set()
    with closing(SourceWatch([project], project / ".env", ["*.md"])) as watch:
        for name in [*ignored, *wanted, ".env"]:
            (project / name).write_text("saved")
        (tmp_path / "package").rename(project / "package")
        expected = {project / name for name in [*wanted, ".env", "package"]}
        until(lambda: seen.update(watch.changes()) or seen >= expected)
    assert seen == expected


def test_the_code_of_an_app_is_found_without_running_it(tmp_path, monkeypatch):
    for name in ("here/near.py", "there/far/__init__.py", "there/far/agents.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.syspath_prepend(tmp_path / "there")

    assert source_folder("near:fleet") == Path.cwd()
    assert source_folder("far.agents:fleet") == tmp_path / "there" / "far"
    assert source_folder("../there/far/agents.py") == tmp_path / "there"
    assert [source_folder(it) for it in ("absent", "absent.py", ":fleet", ".x")] == [None] * 4
