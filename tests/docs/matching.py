"""Whether the output that a page shows is the output that a command gave."""

import re

_DAY = r"\d{4}-\d\d-\d\d"
_IDS = (
    rf"{_DAY}T\d\d-\d\d-\d\d-\d{{3}}Z",  # a version
    rf"{_DAY}-[a-z][a-z0-9-]*-[a-z0-9]{{4}}\b",  # a proposal
    r"\b[a-z]{1,2}[-_][0-9a-f]{8,12}\b",  # a fact, a repair
    r"\bm[a-z0-9]{7}-[0-9a-f]{4}\b",  # a memory fact
    r"(?<=-)m[a-z0-9]{7}[0-9a-f]{6}\b",  # an entry
)
# What differs from run to run: as a page writes it, and what may then stand in its place.
_LOOSE = (
    *((each, f"({each})") for each in _IDS),
    (r"\b[a-z]+-(?=\d*[a-z])(?=[a-z]*\d)[a-z0-9]{4}\b", "([a-z0-9-]+-[a-z0-9]{4})"),  # the end of one
    (r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,64}\b", "([0-9a-f]{7,64})"),
    *(
        (each, each)
        for each in (
            rf"{_DAY}(?:T[\d:.]+Z?)?",
            r"\b\d\d:\d\d(?::\d\d)?(?: CES?T)?",
            r"\b\d[\d.,]* (?:ms|s|kB|MB)\b",
            r"(?<=127\.0\.0\.1:)\d+",
            r"(?<=pid )\d+",
        )
    ),
    (r"\.\.\.", ".*?"),
)
_ANY = re.compile("|".join(f"({shown})" for shown, _ in _LOOSE))


def match(shown, stdout, stderr=""):
    """None if they differ. Else the real id for each that the page shows.

    A page must show all of stdout, but for `...`, and may show any lines of stderr.
    """
    shown, real, notes = _lines(shown), _lines(stdout.splitlines()), _lines(stderr.splitlines())
    if (ids := _match(shown, real)) is not None:
        return ids
    rest = [line for line in shown if line == "..." or all(_match([line], [note]) is None for note in notes)]
    return _match(rest, real)


def _match(shown, real):
    pattern, ids = "", []
    for line in shown:
        if line == "...":
            pattern += r"(?:.*\n)*?"
            continue
        end = 0
        for found in _ANY.finditer(line):
            loose = _LOOSE[found.lastindex - 1][1]
            ids += [found[0]] * re.compile(loose).groups
            pattern += re.escape(line[end : found.start()]) + loose
            end = found.end()
        pattern += re.escape(line[end:]) + r"\n"
    found = re.fullmatch(pattern, "".join(f"{line}\n" for line in real))
    return found and dict(zip(ids, found.groups(), strict=True))


def _lines(lines):
    """Columns are as wide as their ids and times, so spacing does not count."""
    return [" ".join(line.split()) for line in lines if line.strip()]
