"""A graph as Mermaid or DOT. A name is only ever a label, so no name can become syntax."""

import re

from agentx_models.knowledge import Graph, Node

_UNSEEN = " (no longer seen)"


def as_mermaid(graph: Graph) -> str:
    ids = _ids(graph)
    lines = [f'  {ids[node.entity]}["{_mermaid_text(label_of(node))}"]' for node in graph.nodes]
    lines += [f"  {ids[edge.source]} ---|{edge.weight}| {ids[edge.target]}" for edge in graph.edges]
    lines += [
        f"  style {ids[node.entity]} stroke-dasharray: 4" for node in graph.nodes if node.no_longer_seen
    ]
    return "\n".join(["graph LR", *lines])


def as_dot(graph: Graph) -> str:
    ids = _ids(graph)
    lines = [
        f'  {ids[node.entity]} [label="{_dot_text(label_of(node))}"{", style=dashed" * node.no_longer_seen}];'
        for node in graph.nodes
    ]
    lines += [
        f'  {ids[edge.source]} -- {ids[edge.target]} [label="{edge.weight}", weight={edge.weight}];'
        for edge in graph.edges
    ]
    return "\n".join(["graph knowledge {", *lines, "}"])


def label_of(node: Node) -> str:
    return node.entity + _UNSEEN * node.no_longer_seen


def _ids(graph: Graph) -> dict[str, str]:
    return {node.entity: f"n{at}" for at, node in enumerate(graph.nodes)}


def _mermaid_text(text: str) -> str:
    # Only the type's colon stays: Mermaid reads `fa:fa-x` as an icon, and `style…:…#…;` as a colour.
    type, colon, name = text.partition(":")
    plain = type.isalpha() and not re.search("^fa|style|classdef", type)
    head, rest = (type + colon, name) if plain else ("", text)
    return head + re.sub(r"[^\w ./-]|_|(?<=styl)e|(?<=classDe)f", lambda match: f"#{ord(match[0])};", rest)


def _dot_text(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
