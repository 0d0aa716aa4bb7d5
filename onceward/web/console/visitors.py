"""Who is signed in. The cookie is signed, so any console with the same token accepts it."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass

COOKIE = "onceward_console"
SIGNED_IN_SECONDS = 12 * 3600


@dataclass(frozen=True, slots=True)
class Visitor:
    name: str
    form_token: str
    """Every form carries it. Another site can make a browser send the cookie, but not this."""


class Gate:
    def __init__(self, token: str) -> None:
        self._token = _digest(token)
        # A slow hash, so that a stolen cookie is no quick way to test guesses at the token.
        self._key = hashlib.pbkdf2_hmac("sha256", self._token, b"onceward console", 100_000)

    def accepts(self, token: str) -> bool:
        return same(_digest(token).hex(), self._token.hex())

    def cookie_for(self, name: str) -> str:
        expires = int(time.time()) + SIGNED_IN_SECONDS
        claim = f"{name.encode().hex()}.{expires}.{secrets.token_hex(8)}"
        return f"{claim}.{self._sign('cookie', claim)}"

    def visitor(self, cookie: str) -> Visitor | None:
        claim, _, signature = cookie.rpartition(".")
        if not same(signature, self._sign("cookie", claim)):
            return None
        name, expires, _ = claim.split(".")
        if int(expires) <= time.time():
            return None
        return Visitor(bytes.fromhex(name).decode(), self._sign("form", claim))

    def _sign(self, purpose: str, claim: str) -> str:
        return hmac.new(self._key, f"{purpose}:{claim}".encode(), "sha256").hexdigest()


def same(given: str, expected: str) -> bool:
    """In constant time. `compare_digest` itself refuses text that is not ASCII."""
    return hmac.compare_digest(given.encode(), expected.encode())


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.strip().encode(errors="surrogateescape")).digest()
