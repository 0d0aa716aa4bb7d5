"""Reading a posted form."""

from collections.abc import Mapping
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from onceward.core.api.sizes import check_size
from onceward.core.errors import InvalidCommand
from onceward.core.limits import MIB

FORM_BYTES = MIB
_FIELDS = 600


async def read_form(request: Request) -> Mapping[str, str]:
    """Values lose their outer spaces, and the CR that a browser adds to each line. Blanks go."""
    body = bytearray()
    async for piece in request.stream():
        body += piece
        check_size(len(body), FORM_BYTES, "The form")
    try:
        pairs = parse_qsl(body.decode(), errors="strict", max_num_fields=_FIELDS)
    except ValueError:
        raise InvalidCommand(f"A form is UTF-8, with at most {_FIELDS} fields.") from None
    return {name: text.replace("\r\n", "\n").strip() for name, text in pairs if text.strip()}


def read_filters(request: Request) -> dict[str, str]:
    """The fields of the query that were filled in."""
    return {name: text.strip() for name, text in request.query_params.items() if text.strip()}


Form = Annotated[Mapping[str, str], Depends(read_form)]
