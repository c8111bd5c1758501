"""Comparing a contract with its record.

A contract is `{subject: {item: [trait]}}`, such as `{"wiki search": {"--limit": ["takes int", "min 1"]}}`.
Most traits are promises: they may be added, and never taken away. The others ask something of the caller, and
may only be eased: `required`, a bound, and `gives TYPE`, since a caller must handle each type that it gets.
"""

import json
from pathlib import Path

CONTRACTS = Path(__file__).parent / "contracts"

_BOUNDS = {"min": min, "max": max}


def breaks(recorded, now):
    found = []
    for subject, items in recorded.items():
        if subject not in now:
            found.append(f"{subject} is gone")
            continue
        found += [f"{subject}: {item} is gone" for item in items if item not in now[subject]]
        for item, traits in now[subject].items():
            if item in items:
                found += [f"{subject}: {item} {fault}" for fault in _faults(set(items[item]), set(traits))]
            elif "required" in traits and item.rpartition(".")[0] in ("", *items):
                found.append(f"{subject}: {item} is new and required")
    return found


def _faults(then, now):
    for trait in sorted(then - now):
        if _kind(trait) not in ("required", "gives", *_BOUNDS):
            yield f"no longer has `{trait}`"
    for trait in sorted(now - then):
        kind = _kind(trait)
        before = [each.partition(" ")[2] for each in then if _kind(each) == kind]
        if kind in _BOUNDS:
            bound = float(trait.partition(" ")[2])
            is_stricter = not before or _BOUNDS[kind](bound, *map(float, before)) != bound
        else:
            # Of a value that was only ever seen as null, the type was not known.
            is_stricter = kind == "required" or (kind == "gives" and before not in ([], ["null"]))
        if is_stricter:
            yield f"now has `{trait}`"


def _kind(trait):
    return trait.partition(" ")[0]


def additions(recorded, now):
    return [
        f"{subject}: {item} {sorted(new)}"
        for subject, items in now.items()
        for item, traits in items.items()
        for known in [recorded.get(subject, {})]
        if (new := set(traits) - set(known.get(item, ()))) or item not in known
    ]


def load(name):
    file = CONTRACTS / f"{name}.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def record(name, now):
    """Writes nothing if anything broke, and gives the breaks. An item is a line, for a readable diff."""
    if broken := breaks(load(name), now):
        return broken
    subjects = [
        f"{json.dumps(subject)}: {{\n"
        + ",\n".join(f"  {json.dumps(item)}: {json.dumps(sorted(items[item]))}" for item in sorted(items))
        + "\n}"
        for subject, items in sorted(now.items())
    ]
    (CONTRACTS / f"{name}.json").write_text("{\n" + ",\n".join(subjects) + "\n}\n", encoding="utf-8")
    return []
