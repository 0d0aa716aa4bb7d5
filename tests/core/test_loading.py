import sys
from uuid import uuid4

import pytest

from onceward import ConfigurationError
from onceward.workers.loading import load_fleet

FLEET = "from onceward import Fleet\nfleet = Fleet([])\n"


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder := tmp_path / f"app_{uuid4().hex}").mkdir()
    return folder


def test_a_file_imports_its_neighbours_as_a_script_or_as_a_module(app):
    words = f"words_{uuid4().hex}"
    (app / f"{words}.py").write_text("")
    (app / "shop.py").write_text(f"import {words}\nfrom . import {words}\n{FLEET}")
    assert load_fleet(f"{app.name}/shop.py").agents == {}


def test_an_error_inside_the_application_is_named_with_its_place(app):
    (app / "shop.py").write_text("from . import words")
    (app / "words.py").write_text("\nimport not_installed")
    said = r"raised .*'not_installed' \(at .*words.py, line 2\). Install it"
    with pytest.raises(ConfigurationError, match=said) as raised:
        load_fleet(f"{app.name}.shop")
    assert "APP is" not in str(raised.value)


def test_a_file_that_is_missing_or_named_like_a_library_is_named(app):
    with pytest.raises(ConfigurationError, match="there is no file"):
        load_fleet("absent.py")
    (app.parent / "json.py").write_text(FLEET)
    with pytest.raises(ConfigurationError, match="already another module"):
        load_fleet("json.py")


@pytest.mark.parametrize("inherited", [False, True])
def test_a_file_may_be_named_like_its_folder(app, inherited):
    words = f"words_{uuid4().hex}"
    (app / f"{words}.py").write_text("")
    (app / f"{app.name}.py").write_text(f"import {words}\nfrom . import {words}\n{FLEET}")
    if inherited:  # As by the process of an isolated run.
        sys.path.append(str(app))
    assert load_fleet(f"{app.name}/{app.name}.py").agents == {}
