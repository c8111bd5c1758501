"""Rating stored answers, and exporting the ratings as cases for `wiki eval`."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from agentx_core.analytics.lines import kept
from agentx_core.analytics.queries import wiki_name
from agentx_core.analytics.spool import upsert_row
from agentx_core.analytics.tables import FEEDBACK
from agentx_core.errors import AgentxError, UsageError
from agentx_core.files import locked, read_text, write_atomic
from agentx_core.jsonfile import parse_json
from agentx_core.query.history import AnswerStore
from agentx_core.search.cases import MAX_CASES_BYTES
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import writer_of
from agentx_core.workspace import Workspace
from agentx_models.answers import Feedback, FeedbackReceipt, StoredAnswer
from agentx_models.pages import Viewer
from agentx_models.search import Case

MAX_NOTE_CHARS = 2000
MAX_EXPECTED_PATHS = 10


class CaseExport(NamedTuple):
    cases: list[Case]
    skipped_names: list[str]
    """The case names of rated answers that have no expected page."""


def record_feedback(
    workspace: Workspace, viewer: Viewer, answer_id: str, feedback: Feedback
) -> FeedbackReceipt:
    """Rate an answer of `viewer`, replacing any previous rating of it.

    Raises:
        AnswerNotFound: `answer_id` is unknown, expired or another asker's.
        UsageError: The note is too long, or an expected path is not a page that `viewer` can read.
    """
    if len(feedback.note or "") > MAX_NOTE_CHARS:
        raise UsageError(f"The note is over the limit of {MAX_NOTE_CHARS:,} characters.", "Shorten it.")
    if len(feedback.expected_paths) > MAX_EXPECTED_PATHS:
        raise UsageError(
            f"There are more than {MAX_EXPECTED_PATHS} expected paths.", "Name only the pages that answer it."
        )
    store = AnswerStore(workspace)
    answer = store.load(answer_id, viewer)
    wiki = Wiki(workspace, workspace.root / answer.wiki)
    paths = tuple(dict.fromkeys(feedback.expected_paths))
    expected_keys = tuple(_resolve_page_key(wiki, path, viewer) for path in paths)
    note = kept(one_line(feedback.note or "")) or None
    store.save_rated(answer.model_copy(update={"verdict": feedback.verdict, "expected_keys": expected_keys}))
    # The row has the answer's timestamp, so that retention drops it together with the query.
    row = {"query_id": answer.id, "started_at": answer.created_at_ms, "verdict": feedback.verdict}
    upsert_row(workspace, FEEDBACK, {**row, "note": note})
    return FeedbackReceipt(id=answer.id, verdict=feedback.verdict, note=note, expected_paths=paths)


def build_cases(wiki: Wiki, viewer: Viewer) -> CaseExport:
    """Build one case for each rated answer from `wiki` that `viewer` can access, oldest first."""
    rated_answers = AnswerStore(wiki.workspace).iterate_rated(viewer)
    export, name = CaseExport([], []), wiki_name(wiki)
    for answer in sorted(rated_answers, key=lambda answer: answer.created_at_ms):
        if answer.wiki != name:
            continue
        case_name = f"answer {answer.id}"
        if paths := _list_expected_paths(wiki, answer, viewer):
            export.cases.append(Case(name=case_name, query=answer.question, expected_paths=paths))
        else:
            export.skipped_names.append(case_name)
    return export


def merge_cases(path: Path, export: CaseExport) -> None:
    """Write `export` into the cases file at `path`, keeping the cases and keys that it did not generate."""
    if not os.path.isdir(path.parent):
        raise AgentxError(f"{path} cannot be written: {path.parent} is not a directory.", "Check the path.")
    with locked(path):
        text = read_text(path, MAX_CASES_BYTES) if os.path.exists(path) else None
        document = parse_json(text, str(path)) if text and text.strip() else {"cases": []}
        if not isinstance(document, dict) or not isinstance(document.get("cases"), list):
            raise AgentxError(
                f'{path} exists and has no "cases" list, so it was left unchanged.', "Export to another file."
            )
        replaced_names = {*export.skipped_names, *(case.name for case in export.cases)}
        document["cases"] = [
            case
            for case in document["cases"]
            if not (isinstance(case, dict) and str(case.get("name")) in replaced_names)
        ] + [case.to_json() for case in export.cases]
        data = f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace")
        # A question can quote a private page, so a new file is private.
        write_atomic(path, data, mode=0o600 if text is None else None)


def _resolve_page_key(wiki: Wiki, path: str, viewer: Viewer) -> str:
    page = wiki.find(path.removeprefix("./"), viewer)
    if page is None:
        raise UsageError(
            f'The expected path "{one_line(path, 120)}" is not a page that you can read.',
            "Give the path as a citation shows it, without line numbers.",
        )
    return page.key


def _list_expected_paths(wiki: Wiki, answer: StoredAnswer, viewer: Viewer) -> list[str]:
    """Return the pages named in the rating, else the first page that a right answer cited.

    Later citations are left out: a case passes on any expected page, so they would make it too easy.
    Notes and facts are left out because `wiki eval` ranks pages only.
    """
    keys = answer.expected_keys or (answer.cited_keys if answer.verdict == "right" else ())
    pages = filter(None, (wiki.open(key, viewer) for key in keys))
    paths = [
        wiki.cite(page.store, page.path, viewer) for page in pages if not (page.fact or writer_of(page.store))
    ]
    return paths if answer.expected_keys else paths[:1]
