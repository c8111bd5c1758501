"""`wiki lint`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.findings import Format, FormatOption, chosen_format, print_for_ci, relative
from agentx_app.cli.options import Corpus, Cwd, Dir, Json, current_index, index_progress, workspace_at
from agentx_app.cli.terminal import as_called, fail, note, progress_bar, say, warn
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_core.lint.contradictions import Comparison
    from agentx_core.llm.model import Model
    from agentx_core.wiki.folder import Wiki
    from agentx_models.pages import PageFile, Viewer
    from agentx_models.verify import Finding

_STYLES = {"error": "bold red", "warning": "yellow", "note": "dim"}
_NOTES_SHOWN = 10


def lint(
    agent: Annotated[str | None, typer.Option("--agent", help="Only this agent's pages.")] = None,
    okf: Annotated[bool, typer.Option("--okf", help="Also check the Open Knowledge Format's rules.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on warnings too.")] = False,
    skip: Annotated[
        list[str] | None, typer.Option("--skip", metavar="RULE", help="Leave a rule out. May be repeated.")
    ] = None,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Have the model look for contradictions between related pages.")
    ] = False,
    max_pairs: Annotated[
        int, typer.Option("--max-pairs", min=0, help="The most model calls for --semantic.")
    ] = 100,
    model: Annotated[
        str | None, typer.Option("--model", help="The model to use. By default wiki.verify.model.")
    ] = None,
    format: FormatOption = None,
    dir: Dir = None,
    corpus: Corpus = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Find broken links, bad headers, secrets, orphans and other faults in the pages."""
    from agentx_core.lint.inspection import inspect
    from agentx_core.lint.rules import RULES, rules_named
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.folder import open_wiki
    from agentx_models.verify import Finding

    format = chosen_format(format, as_json)
    skipped = rules_named(skip or [])
    workspace = workspace_at(cwd)
    wiki = open_wiki(workspace, dir, corpus)
    viewer = viewer_for(workspace, agent, private=not workspace.env.agent_id)
    if agent and (unknown := wiki.unknown_agent_warning(viewer)):
        raise UsageError(unknown, "Check the agent's id.")
    judge = _model(wiki) if semantic else None
    with index_progress("Linting", viewer) as progress:
        files, faults = inspect(wiki, viewer, agent=agent, okf=okf, progress=progress)
    compared = _compare(wiki, viewer, files, judge, model, max_pairs) if judge else None
    findings = [
        Finding(
            rule=each.rule,
            level=each.level,
            file=relative(each.location),
            line=each.line,
            message=one_line(each.message),
        )
        for each in sorted(faults + (compared.faults if compared else []))
        if each.rule not in skipped
    ]

    if format is Format.text:
        _show(findings, len(files))
    else:
        pairs = {"pairs": compared.pairs, "pairsLeft": compared.left} if compared else {}
        report = {"pages": len(files), "findings": [each.to_json() for each in findings], **pairs}
        print_for_ci(format, findings, {rule: text for rule, (_, text) in RULES.items()}, report)
    if compared and compared.left:
        left = f"{compared.left:,} of {count(compared.pairs, 'pair')} of pages were not compared."
        if compared.failure:
            fail(f"{left} {compared.failure}")
            raise typer.Exit(1)
        warn(f"{left} Run it again to go on, or raise --max-pairs.")
    failing = ("error", "warning") if strict else ("error",)
    raise typer.Exit(1 if any(each.level in failing for each in findings) else 0)


def _model(wiki: "Wiki") -> "Model":
    from agentx_core.llm.model import open_model

    if model := open_model(wiki.workspace):
        return model
    raise AgentxError(
        "--semantic needs a model, and none is set.", "Set ANTHROPIC_API_KEY or llm.baseUrl, or leave it out."
    )


def _compare(
    wiki: "Wiki", viewer: "Viewer", files: "list[PageFile]", model: "Model", name: str | None, max_pairs: int
) -> "Comparison":
    import asyncio
    from contextlib import aclosing

    from agentx_core.lint.contradictions import compare_pages

    index, name = current_index(wiki, viewer), name or wiki.workspace.config.wiki.verify.model

    async def compare() -> "Comparison":
        async with aclosing(model):
            with progress_bar("Comparing") as progress:
                return await compare_pages(
                    index, viewer, files, model, model_name=name, max_pairs=max_pairs, progress=progress
                )

    return asyncio.run(compare())


def _show(findings: "list[Finding]", pages: int) -> None:
    notes = Counter[str]()
    for each in findings:
        notes[each.rule] += each.level == "note"
        if notes[each.rule] <= _NOTES_SHOWN:
            place = f"{one_line(each.file)}:{each.line}: "
            say(
                (place, "bold"),
                (each.level, _STYLES[each.level]),
                as_called(f": {each.message} "),
                (f"[{each.rule}]", "dim"),
            )
    for rule, number in notes.items():
        if number > _NOTES_SHOWN:
            note(f"{count(number - _NOTES_SHOWN, f'more {rule}')}: --json lists them all.")
    levels = Counter(each.level for each in findings)
    found = ", ".join(count(levels[level], level) for level in ("error", "warning", "note") if levels[level])
    say(f"{count(pages, 'page')}: {found or 'nothing found'}.")
