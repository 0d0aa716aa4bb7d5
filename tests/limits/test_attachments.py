from base64 import b64encode

import pytest

from onceward import Attachment, InvalidCommand
from onceward.core.conversation.attachments import decode_text
from onceward.service import turns
from onceward.service.broker_commands import take_in

TEXT = "café €7\r\n"
WINDOWS = Attachment(data=TEXT.encode("cp1252"), media_type="text/csv", name="prices.csv")


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (TEXT.encode(), "text/plain"),
        (TEXT.encode("utf-8-sig"), "application/json"),
        (TEXT.encode("utf-16"), "text/plain;charset=UTF-16"),
        (f"\ufeff{TEXT}".encode("utf-16-be"), "text/plain; charset=utf-16be"),
        (TEXT.encode("cp1252"), 'text/csv; header=present; Charset="Windows-1252"'),
    ],
)
def test_text_is_decoded_by_its_charset_or_else_as_utf_8(data, media_type):
    assert decode_text(data, media_type) == TEXT


def test_text_that_does_not_decode_is_refused_with_the_remedy_and_uses_no_key(rig):
    for data, media_type, problem in [
        (WINDOWS.data, "text/csv", r"is not utf-8 text \(at byte 3\). Save it as UTF-8, or name"),
        (TEXT.encode("utf-16"), "application/ld+json", "is not utf-8 text"),
        (b"\xff\xfea", "text/plain; charset=utf-16", "is not utf-16 text"),
        (b"+2AA-", "text/plain; charset=utf-7", "is not utf-7 text"),
        (b"a", "text/plain; charset=klingon", "has the unknown charset 'klingon'. Name one"),
        (b"a", "text/plain; charset*0=a; charset*=b", "has a malformed media type"),
        (b"a", "text/plain; charset=base64", "has the unknown charset"),
    ]:
        file = Attachment(data=data, media_type=media_type, name="a")
        with pytest.raises(InvalidCommand, match=f"attachments.0: 'a' {problem}"):
            rig.client.submit("a", "hi", key="k", attachments=[file])
    assert rig.client.runs() == []
    image = Attachment(data=WINDOWS.data, media_type="image/png")
    named = Attachment(data=WINDOWS.data, media_type="text/csv; charset=cp1252")
    run = rig.client.get(rig.client.submit("a", "", key="k", attachments=[image, named]).run_id)
    assert [rig.client.read_artifact(it.id) for it in run.artifacts] == [WINDOWS.data] * 2


def test_the_broker_refuses_it_too(any_rig):
    file = {"data": b64encode(WINDOWS.data).decode(), "media_type": "text/csv"}
    command = {"schema_version": 1, "action": "turn", "owner": "alice", "key": "k", "agent": "a"}
    with pytest.raises(InvalidCommand, match="is not utf-8 text"):
        take_in(any_rig.backend, "turn", command | {"text": "", "attachments": [file]})


def test_a_key_that_was_accepted_before_text_was_checked_still_gives_its_receipt(rig, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(turns, "check_readable", lambda attachments: None)
        first = rig.client.submit("a", "hi", key="k", attachments=[WINDOWS])
    assert rig.client.submit("a", "hi", key="k", attachments=[WINDOWS]) == first
