"""The manual's pages, and the examples in them."""

import re
import sys

from tests.support.cluster import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.S | re.M)


def run_in_process(blocks, monkeypatch):
    module = type(sys)("example")
    monkeypatch.setitem(sys.modules, "example", module)
    for block in blocks:
        exec(compile(block, "<example>", "exec"), vars(module))
    return module
