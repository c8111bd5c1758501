"""Building the one block that an agent gets before a task."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, zip_longest

from agentx_core.context.block import Budget, Item, fitted, written
from agentx_core.context.given import record_given
from agentx_core.context.request import Request
from agentx_core.context.seen import Seen
from agentx_core.context.sizes import tokens_in
from agentx_core.context.sources import Sources
from agentx_core.errors import AgentxError, UsageError
from agentx_core.secrets import contains_secret
from agentx_core.text import printable
from agentx_core.wiki.folder import Wiki
from agentx_models.context import ContextBlock, ContextItem
from agentx_models.context_settings import MAX_TOKENS, MIN_TOKENS


def build_context(wiki: Wiki, request: Request) -> ContextBlock:
    """Without a session, nothing is written but caches."""
    _check(request)
    workspace, session = wiki.workspace, request.session
    budget = Budget(request.max_tokens or workspace.config.wiki.context.max_tokens, request.max_characters)
    seen = Seen(workspace, request.agent, session and f"{session}\0{request.subagent}", fresh=request.fresh)
    sources = Sources(wiki, request, seen)

    # Sources rank on different scales, so they take turns: the best of each, then the second best.
    offered = _once_each(filter(None, chain.from_iterable(zip_longest(*sources.offered()))))
    # What the agent holds in an outdated form comes first, whatever the task.
    outdated = [item for item in sources.given_before() if not seen.has(item)]
    new = _once_each([*outdated, *(item for item in offered if not seen.has(item))])
    new = [item for item in new if not contains_secret(printable(item.text))]
    kept = fitted(new, budget)

    given = {item.id for item in kept}
    had = [*kept, *filter(seen.has, offered)]
    ids = tuple(item.id for item in had if item.kind not in ("rule", "claim"))
    if session:
        try:
            record_given(workspace, request.agent, session, ids, sources.fitting.withheld, request.task)
            seen.add(item for item in new if item.id in given)
        except (AgentxError, OSError) as error:
            sources.warnings.append(f"What this session was given could not be recorded: {error}")
    text = written(kept)
    return ContextBlock(
        agent=request.agent,
        session=session,
        text=text,
        tokens=tokens_in(text),
        max_tokens=budget.tokens,
        items=tuple(ContextItem.model_validate(item, from_attributes=True) for item in kept),
        ids=ids,
        withheld=sources.fitting.withheld,
        dropped=tuple(item.id for item in new if item.id not in given),
        warnings=tuple(dict.fromkeys(sources.warnings)),
    )


def _check(request: Request) -> None:
    if request.max_tokens is not None and not MIN_TOKENS <= request.max_tokens <= MAX_TOKENS:
        raise UsageError(f"The budget must be from {MIN_TOKENS} to {MAX_TOKENS:,} tokens.", "Give another.")
    if bool(request.error) != bool(request.failed_tool):
        raise UsageError("A failed tool and its error go together.", "Give both.")
    if (request.task or request.fresh) and not request.session:
        raise UsageError("A task's id and a fresh start belong to a session.", "Give the session's id too.")
    if any(id and printable(id) != id for id in (request.session, request.task)):
        raise UsageError("The session's or the task's id holds a hidden character.", "Give plain text.")


def _once_each(items: Iterable[Item]) -> list[Item]:
    """Each at its first place. A fact can come by itself, and in place of several notes."""
    found: dict[str, Item] = {}
    for item in items:
        first = found.setdefault(item.id, item)
        found[item.id] = replace(first, replaces=tuple(dict.fromkeys((*first.replaces, *item.replaces))))
    return list(found.values())
