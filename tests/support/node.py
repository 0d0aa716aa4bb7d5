"""The npm packages that the tests of `chat_router` use. `make test-long` installs them."""

from tests.support.cluster import ROOT


def node_folder():
    folder = ROOT / "tests" / "chat" / "node"
    assert (folder / "node_modules").is_dir(), "Run `make test-long`, which installs the AI SDK."
    return folder
