"""Inputs of an exact size, and ones far too large that cost next to nothing to make."""

import gzip
import io
import json
import os

import zstandard

FAR_BYTES = 4_000_000_000
"""Several times the cap on memory."""

_PIECE = 4_000_000


def padded(start, size, filler=" "):
    """`start`, filled up to `size`. It is JSON or TOML still, if it was."""
    start = start if isinstance(start, str) else json.dumps(start)
    assert len(start) <= size
    return start + (filler * ((size - len(start)) // len(filler) + 1))[: size - len(start)]


def prose(size):
    return padded("", size - 1, "the quay is shut ") + "."


def nested(depth, inner="1"):
    return "[" * depth + inner + "]" * depth


def grow(path):
    """Make the file huge, with a hole that takes no room on the disk."""
    os.truncate(path, FAR_BYTES)


def zstd_bomb(filler, start=b""):
    return zstandard.compress(start) + zstandard.compress(filler * _PIECE) * (FAR_BYTES // _PIECE)


def gzip_bomb(size):
    """One member, whose blocks repeat. It is refused long before its missing end."""
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb") as file:
        marks = []
        for _ in range(2):
            file.write(b" " * _PIECE)
            file.flush()
            marks.append(packed.tell())
        data = packed.getvalue()
    return data + data[marks[0] : marks[1]] * (size // _PIECE)


def endless(request=None):
    while True:
        yield b" " * 65_536


class EndlessInput(io.RawIOBase):
    def readable(self):
        return True

    def readinto(self, buffer):
        buffer[:] = b" " * len(buffer)
        return len(buffer)
