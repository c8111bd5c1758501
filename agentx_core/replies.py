"""The one way to read the body of a server's reply: never more than a limit, packed or unpacked."""

import zlib
from collections.abc import AsyncIterable, Iterable, Mapping
from typing import Protocol

ACCEPT_ENCODING = {"Accept-Encoding": "gzip"}
"""To send with the request. HTTP clients would also offer packings that are not unpacked here."""


class BodyTooLarge(Exception):
    pass


class BodyDamaged(Exception):
    pass


class Unread(Protocol):
    @property
    def headers(self) -> Mapping[str, str]: ...

    @property
    def stream(self) -> Iterable[bytes] | AsyncIterable[bytes]: ...


async def read_body(reply: Unread, limit: int) -> bytes:
    """Unpacked here, a bounded piece at a time: httpx would unpack a chunk whole, whatever it grows to."""
    assert isinstance(reply.stream, AsyncIterable)
    packed = reply.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
    body, received = bytearray(), 0
    async for chunk in reply.stream:
        received += len(chunk)
        try:
            body += unpacker.decompress(chunk, limit + 1 - len(body)) if packed else chunk
        except zlib.error:
            raise BodyDamaged from None
        if max(received, len(body)) > limit:
            raise BodyTooLarge
    return bytes(body)
