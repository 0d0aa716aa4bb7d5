import re

from onceward.core.settings import Settings
from tests.support.cluster import ROOT

VARIABLE = re.compile(r"\bONCEWARD_[A-Z][A-Z_]*")


def test_the_settings_page_lists_every_variable_and_no_other():
    folders = ("onceward", "models", "tasks", "workers")
    sources = [path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    used = {name for source in sources for name in VARIABLE.findall(source)}
    used |= {f"ONCEWARD_{name.upper()}" for name in Settings.model_fields}
    assert set(VARIABLE.findall((ROOT / "docs/settings.md").read_text())) == used
