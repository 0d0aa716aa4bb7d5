"""A reply's text while it streams: a sorted set of pieces, each scored by where it ends."""

from onceward.adapters.broker.redis_link import RedisCommand, RedisLink

LIFETIME_SECONDS = 600
_PAGE = 128


def store_commands(run_id: str, attempt: str, offset: int, text: str) -> list[RedisCommand]:
    key = _key(run_id, attempt)
    piece = f"{offset}:{text}".encode(errors="surrogatepass")
    return [("ZADD", key, offset + len(text), piece), ("EXPIRE", key, LIFETIME_SECONDS)]


def read(link: RedisLink, run_id: str, attempt: str, offset: int) -> str:
    """The text from `offset` up to the first gap."""
    key = _key(run_id, attempt)
    found: list[str] = []
    while True:
        replies = link.attempt([("ZRANGEBYSCORE", key, f"({offset}", "+inf", "LIMIT", 0, _PAGE)])
        pieces: list[bytes] = replies[0] if replies else []
        for piece in pieces:
            start, _, text = piece.decode(errors="surrogatepass").partition(":")
            if int(start) > offset:
                return "".join(found)
            found.append(text[offset - int(start) :])
            offset += len(found[-1])
        if len(pieces) < _PAGE:
            return "".join(found)


def _key(run_id: str, attempt: str) -> str:
    return f"onceward.text.{run_id}.{attempt}"
