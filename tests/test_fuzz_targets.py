"""The fuzzers are run by hand, so nothing else would notice that a module of theirs has moved."""

import ast
import pkgutil

from fuzz.targets import ROOT, TARGETS


def test_what_the_fuzzers_import_and_are_guided_by_exists():
    nodes = [node for file in ROOT.glob("fuzz/*.py") for node in ast.walk(ast.parse(file.read_bytes()))]
    names = {
        f"{node.module}.{each.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module.startswith(("agentx_", "tests."))
        for each in node.names
    }
    assert names
    for name in sorted(names):
        pkgutil.resolve_name(name)
    patterns = [pattern for _, *guiding in TARGETS.values() for pattern in guiding]
    assert [pattern for pattern in patterns if not any(ROOT.glob(f"{pattern}.py"))] == []
