"""Templates, and how values read in them."""

import json
import re
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from onceward.core import errors
from onceward.core.engine.artifacts import file_name
from onceward.core.quoting import quote

# What a browser would hide or obey: controls, zero-width spaces, the marks that reorder text, and
# tags and selectors, which can spell a whole message unseen. Joiners stay: languages need them.
_HIDDEN = re.compile(
    "[\0-\b\v\f\x0e-\x1f\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f"
    "\ufeff\ufff9-\ufffb\ud800-\udfff\U000e0000-\U000e0fff]"
)
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))
_STATUSES = {
    errors.InputTooLarge: 413,
    errors.InvalidCommand: 422,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Unavailable: 503,
    errors.NotMigrated: 503,
}


def render(request: Request, template: str, status: int = 200, **values: object) -> HTMLResponse:
    visitor = getattr(request.state, "visitor", None)
    page = _TEMPLATES.get_template(f"{template}.html")
    shared: dict[str, object] = {"visitor": visitor, "now": datetime.now(UTC), "typed": {}}
    shared["outage"] = getattr(request.state, "outage", None)
    return HTMLResponse(page.render(shared | values), status)


def status_of(error: errors.OncewardError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def _visible(value: object) -> object:
    """What a person approves must be what they saw, so hidden characters show as escapes."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _HIDDEN.sub(lambda found: found[0].encode("unicode_escape").decode(), value)
    return value


def _relative(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    unit, size = next((it for it in _UNITS if abs(seconds) >= 2 * it[1]), ("s", 1))
    count = abs(int(seconds // size))  # A time to come is rounded up, so nobody looks too early.
    return f"{count} {unit} ago" if seconds >= 0 else f"in {count} {unit}"


def _duration(span: timedelta) -> str:
    seconds = span.total_seconds()
    unit, size = next((it for it in _UNITS if seconds >= 2 * it[1]), ("s", 1))
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds / size:.1f} {unit}"


def _plain(value: object) -> str:
    """Text as it is, unless only quotation marks would show where it ends. The rest as JSON."""
    if isinstance(value, str) and value.strip() and value == value.strip(" "):
        return value
    return json.dumps(value, ensure_ascii=False, indent=2)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("onceward.web.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(relative=_relative, duration=_duration, plain=_plain, file_name=file_name)
_TEMPLATES.filters["one_line"] = lambda value: quote(value, 300)
_TEMPLATES.globals["new_key"] = lambda: f"console-{uuid4()}"
