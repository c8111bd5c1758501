"""Loaded by schemathesis."""

import random
import re

import schemathesis

KNOWN = {
    "agent": "ops-agent",
    "agentId": "ops-agent",
    "corpus": None,
    "dir": None,
    "name": "no_friday_releases",
    "path": "projects/harbor-billing.md",
    "type": "feedback",
    "version": "2026-09-29T14-45-12-300Z",
}


@schemathesis.hook
def before_call(context, case, kwargs):
    for part in (case.path_parameters, case.query, case.body):
        if not isinstance(part, dict):
            continue
        # With made-up names alone, few requests would get past a 404.
        for key in part.keys() & KNOWN.keys():
            if random.random() < 0.7:
                part[key] = KNOWN[key]
        if "dir" in part:
            part["dir"] = _inside(part["dir"])


def _inside(folder):
    """The operator may name any folder. Here that is kept to one inside the scratch copy."""
    if isinstance(folder, list):
        return list(map(_inside, folder))
    if isinstance(folder, dict):
        return {_inside(key): _inside(value) for key, value in folder.items()}
    return "docs/" + re.sub(r"\.\.|%2e", "_", folder, flags=re.I) if isinstance(folder, str) else folder
