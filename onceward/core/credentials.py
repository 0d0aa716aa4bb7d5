"""Taking the credentials out of the URLs and connection strings that errors quote.

Each pattern begins at a fixed mark and never reads the same text twice, so the time is linear.
"""

import re

_HIDDEN = "***"

# People paste passwords with `/`, `#`, `?` or `@` in them, so this reads on to the last `@`.
_AFTER_SCHEME = re.compile(r"(:(?://|\\/\\/))((?:(?!://|:\\/\\/)[^\s\"<>])++)")
_HOST_THEN_PATH = re.compile(r"(?:\[[^\]@]*+\]|[^:@/?#]*+)(?::\d*+)?(?:[/?#\\]|['),;]++[^@]*+$)")
_WITHOUT_SCHEME = re.compile(
    r"(?<![^\s'\"(=])(?!mailto:)[\w.%+-]++:(?!//)[^\s'\"@(=]++=*+@(?=[\w.-]++(?::\d|/|\())"
)
_ESCAPED_USER = re.compile(r"(?i)(%3A%2F%2F)(?:(?!%2F|%40)[\w.%~+-])++(?=%40)")
_VALUE = r"(?:(?!\\u0026)[^\s&#'\"<>)]|['\)]++(?=[\w%]))++"
_PARAMETER = re.compile(rf"((?:[?&#]|&amp;|\\u0026)[\w.%$:\[\]-]++=){_VALUE}")
_BARE_QUERY = re.compile(r"(?<=[\w/])\?[\w.~%+-]{16,}+(?![=\[:$])")
_SETTING = re.compile(
    r"(?i)((?:password|passwd|pwd|secret|token|(?:api|access|account)[_-]?key|signature|sessionid)"
    r"=)(?:'[^']*+'|\"[^\"]*+\"|\{[^{}]*+\}|[^\s;&'\"<>)]++)"
)
# These services put the secret in the path.
_SECRET_PATH = re.compile(
    r"(/services/T[A-Z0-9]++/B[A-Z0-9]++/|/api/webhooks/\d++/|/bot\d++(?::|%3A))[\w-]++"
)


def without_credentials(text: str) -> str:
    """The text with `***` for a URL's user, password and parameter values, and a DSN's password.

    Hosts, paths and the names of parameters stay, since they say what failed.
    """
    text = _AFTER_SCHEME.sub(_without_user, text)
    text = _WITHOUT_SCHEME.sub(f"{_HIDDEN}@", text)
    text = _BARE_QUERY.sub(f"?{_HIDDEN}", text)
    for pattern in (_ESCAPED_USER, _PARAMETER, _SETTING, _SECRET_PATH):
        text = pattern.sub(rf"\1{_HIDDEN}", text)
    return text


def _without_user(url: re.Match[str]) -> str:
    start, rest = url.groups()
    if "@" not in rest or _HOST_THEN_PATH.match(rest):
        return url[0]
    # An `@` in a query is not the user's, unless the password itself has a `?`.
    first = rest.index("@")
    query = rest.find("?", first)
    return f"{start}{_HIDDEN}{rest[rest.rindex('@', 0, query if query > 0 else None) :]}"
