"""How `wiki verify` and `wiki lint` print for CI: JSON, GitHub's workflow commands, and SARIF."""

from __future__ import annotations

import os
from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from agentx_app.cli.options import not_together
from agentx_app.cli.terminal import print_json
from agentx_core.text import printable
from agentx_models import __version__

if TYPE_CHECKING:
    from agentx_models.verify import Finding

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class Format(StrEnum):
    text = "text"
    github = "github"
    sarif = "sarif"
    json = "json"


FormatOption = Annotated[Format | None, typer.Option("--format", help="How to print the findings.")]


def chosen_format(format: Format | None, as_json: bool) -> Format:
    if as_json and format not in (None, Format.json):
        raise not_together("--json", f"--format {format}")
    return Format.json if as_json else format or Format.text


def print_for_ci(
    format: Format, findings: Iterable[Finding], rules: dict[str, str], report: dict[str, Any]
) -> None:
    """In any format but text, which each command has its own view for. `report` is the JSON."""
    if format is Format.github:
        print_github(findings)
    else:
        print_json(sarif(findings, rules) if format is Format.sarif else report)


def relative(location: str | os.PathLike[str]) -> str:
    """A file as `Finding.file` names it."""
    try:
        return os.path.relpath(location).replace(os.sep, "/")
    except (OSError, ValueError):
        return os.fspath(location)


def print_github(findings: Iterable[Finding]) -> None:
    """One annotation a line. Nothing in a page or a file's name can end it or start another command."""
    for finding in findings:
        where = f"file={_property(finding.file)},line={max(finding.line, 1)},title={_property(finding.rule)}"
        print(f"::{_COMMANDS[finding.level]} {where}::{_data(finding.message)}")


def sarif(findings: Iterable[Finding], rules: dict[str, str]) -> dict[str, Any]:
    """A SARIF 2.1.0 log. `rules` describes each rule, by its id."""
    findings = list(findings)
    described = {**rules, **{each.rule: each.rule for each in findings if each.rule not in rules}}
    index = {rule: number for number, rule in enumerate(described)}
    driver = {
        "name": "agentx-wiki",
        "version": __version__,
        "rules": [{"id": rule, "shortDescription": {"text": text}} for rule, text in described.items()],
    }
    results = [
        {
            "ruleId": finding.rule,
            "ruleIndex": index[finding.rule],
            "level": finding.level,
            "message": {"text": _plain_message(finding.message)},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(finding.file, errors="replace")},
                        "region": {"startLine": max(finding.line, 1)},
                    }
                }
            ],
        }
        for finding in findings
    ]
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _plain_message(text: str) -> str:
    """In a SARIF message, `[text](target)` is a link and `{0}` a placeholder."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text
