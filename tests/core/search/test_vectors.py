"""Building vectors, and `wiki search` after `wiki index --embed`, with a tiny embedding model."""

import json
import os

import pytest

from agentx_core.errors import Conflict
from agentx_core.inference.manifest import InferenceError
from agentx_core.inference.registry import install_missing_models, load_embedder, resolve_role
from agentx_core.wiki.vectors.builder import build_vectors
from agentx_core.wiki.vectors.settings import (
    Selection,
    delete_vectors,
    get_embedder_name,
    get_vector_directory,
    lock_vectors,
    write_selection,
)
from agentx_models.pages import Viewer
from tests.support.searching import SYNONYMS, private, write_model

PAGES = {
    "cars.md": "# Parking\n\nAsk at the desk.\n\n## Garage\n\nEach automobile needs a permit.\n",
    "money.md": "# Money\n\nSend the invoice on Friday.\n",
    "away.md": "# Away\n\nBook a holiday early.\n",
}


def embed(wiki, model=None, **options):
    name = str(model) if model else get_embedder_name(wiki.wiki)
    install_missing_models(resolve_role(wiki.workspace, "embedder", name), print, print, wait=True)
    write_selection(wiki.wiki, Selection(name=name))
    return build_vectors(wiki.index, load_embedder(wiki.workspace, name), **options)


@pytest.fixture(autouse=True)
def models_directory(monkeypatch, tmp_path, isolated_home):
    monkeypatch.setenv("AGENTX_MODELS_DIR", str(tmp_path / "installed"))


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def wiki(searching, model):
    wiki = searching(PAGES)
    assert wiki.paths("vehicle") == []
    embed(wiki, model)
    return wiki


def test_page_with_no_common_word_is_found_at_its_section(wiki):
    for reader in (wiki, wiki.again()):
        (hit,) = reader.hits("vehicle")
        assert (hit.path, hit.chunks[0].line_start) == ("cars.md", 5)


def test_stored_vectors_find_what_inline_embedding_cannot_reach(searching, model):
    wiki = searching({**PAGES, **{f"p{number}.md": f"Team {number}." for number in range(200)}})
    embed(wiki, model, should_stop=lambda: True)
    assert wiki.paths("vehicle") == []
    embed(wiki)
    assert wiki.paths("vehicle") == ["cars.md"]


def test_keywords_count_and_similarity_breaks_a_tie(wiki):
    assert wiki.paths("Friday") == ["money.md"]
    assert wiki.paths("Friday early vacation")[0] == "away.md"
    assert wiki.paths("Friday early receipt")[0] == "money.md"


def test_only_new_text_is_embedded(wiki):
    (wiki.root / "money.md").rename(wiki.root / "moved.md")
    wiki.index.rebuild()
    assert embed(wiki).added == 0
    (wiki.root / "cars.md").write_text(PAGES["cars.md"].replace("automobile", "snapshot"))
    assert embed(wiki).added == 1
    assert (wiki.paths("vehicle"), wiki.paths("backup")) == ([], ["cars.md"])


def test_stopped_build_resumes_after_a_partial_write(searching, model):
    wiki, stop_flags = searching(PAGES), iter([False, True])
    first = embed(wiki, model, should_stop=lambda: next(stop_flags))
    with next(get_vector_directory(wiki.wiki).glob("*.vectors")).open("ab") as file:
        file.write(b"partial")
    second = embed(wiki)
    assert [(run.added, run.remaining) for run in (first, second)] == [(1, 3), (3, 0)]
    assert wiki.paths("vehicle") == ["cars.md"]


def test_search_does_not_wait_for_the_writers_lock(wiki):
    with lock_vectors(wiki.wiki):
        assert wiki.again().paths("vehicle") == ["cars.md"]
        with pytest.raises(Conflict):
            embed(wiki)


def test_page_without_a_vector_keeps_its_rank(searching, model):
    wiki = searching({f"p{number}.md": f"An invoice for team {number} mentions tax." for number in range(20)})
    embed(wiki, model)
    (wiki.root / "new.md").write_text("# Invoice tax\n\nInvoice tax.")
    assert wiki.paths("invoice tax")[0] == "new.md"


def test_deleting_the_vectors_restores_keyword_search(wiki):
    delete_vectors(wiki.wiki)
    assert (wiki.paths("vehicle"), wiki.index.semantic_error) == ([], None)


def test_vectors_find_no_hidden_page(searching, model):
    wiki = searching({**PAGES, "cars.md": private("An automobile.")})
    embed(wiki, model)
    assert wiki.paths("vehicle", Viewer(agent="ada")) == ["cars.md"]
    assert wiki.paths("vehicle", Viewer(agent="bob")) == []


def test_language_outside_the_vocabulary_uses_keywords(wiki):
    assert wiki.paths("Где находится vehicle сегодня") == []


def test_another_model_replaces_the_vectors_of_the_configured_one(searching, tmp_path):
    wiki = searching(PAGES, {"wiki": {"search": {"embeddings": {"model": "models/tiny"}}}})
    write_model(wiki.workspace.root / "models/tiny")
    assert embed(wiki).added == 4
    assert wiki.paths("lorry") == []
    assert embed(wiki, write_model(tmp_path / "other", [*SYNONYMS[1:], ["automobile", "lorry"]])).added == 4
    assert wiki.paths("lorry") == ["cars.md"]
    assert len(list(get_vector_directory(wiki.wiki).glob("*.vectors"))) == 1


def test_model_runs_with_its_query_prefix(searching, model):
    (model / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "car "}}))
    wiki = searching(PAGES)
    embed(wiki, model)
    assert wiki.paths("anywhere") == ["cars.md"]


def test_removed_model_leaves_keywords_and_a_reason(wiki, model):
    os.remove(model / "model.onnx")
    later = wiki.again()
    assert later.paths("Friday") == ["money.md"]
    assert "is not installed" in later.index.semantic_error


@pytest.mark.parametrize("filename", ["model.onnx", "tokenizer.json"])
def test_invalid_model_is_rejected_and_the_working_one_stays(wiki, tmp_path, filename):
    directory = write_model(tmp_path / "invalid")
    (directory / filename).write_text("version https://git-lfs")
    with pytest.raises(InferenceError, match="cannot be used"):
        embed(wiki, directory)
    (directory / filename).unlink()
    with pytest.raises(InferenceError, match=r"has no .* It needs tokenizer\.json, and model\.onnx"):
        embed(wiki, directory)
    assert wiki.again().paths("vehicle") == ["cars.md"]


def test_missing_directory_is_not_requested_from_the_hub(wiki):
    with pytest.raises(InferenceError, match="neither a directory nor a hub name"):
        embed(wiki, "./models/nowhere")
