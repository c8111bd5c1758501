import stat
import subprocess
import sys

import numpy as np
import pytest

from agentx_core.inference import encoders
from agentx_core.inference.manifest import read_manifest
from agentx_core.inference.registry import load_static_embedder, resolve_model
from agentx_core.inference.text_ranking import PromptRanker, build_document, select_best
from agentx_core.inference.vector_cache import load_vectors

RECORDS = {
    "tls": ("How the TLS certificate is renewed", "certbot runs monthly. Reload nginx afterwards."),
    "refund": ("Refund requests go through form RF-7 on the finance portal", ""),
    "vacation": ("Priya is on vacation from 3 to 17 March.", ""),
    "dumps": ("Nightly dumps are kept 35 days", "They land in harbor-dumps."),
}
TEXTS = [
    "Book a one-way ticket, please!",
    "Zürich café naïve İstanbul ΟΔΟΣ 請求書 한국어 — “quoted” $5 a_b\tc\nd",
    "x" * 300 + " unaffordability 🦦 zero\u200bwidth \x00 \ud800",
    "[CLS] a\rb\x1fc\x7fd\x0be 20°C \u212aelvin re\ufffdtry ﬁle\u00a0name\u2028x",
    "",
]
KEYWORDS_ONLY = {"wiki": {"dir": "docs", "search": {"semantic": False}}}


def select_records(workspace, prompt):
    ranker = PromptRanker(workspace, prompt, workspace.cache_dir)
    documents = [build_document(head, body, ranker.language) for head, body in RECORDS.values()]
    return [list(RECORDS)[index] for index in select_best(ranker.score_documents(documents, "test"), 3)]


def create_embedder(workspace):
    directory = resolve_model(workspace, "static").directory
    return encoders.StaticEmbedder(directory, read_manifest(directory))


@pytest.mark.parametrize("text", TEXTS, ids=range(len(TEXTS)))
def test_a_pruned_vocabulary_gives_the_same_vector(make_workspace, monkeypatch, text):
    embedder = create_embedder(make_workspace())
    with monkeypatch.context() as patch:
        patch.delattr(encoders, "load_tokenizer")
        vector = embedder.embed([text])[0]
    assert np.array_equal(vector, embedder.embed([text, *["padding " * 500] * 3])[0])


def test_cached_vectors_equal_the_embedded_ones(make_workspace):
    embedder = load_static_embedder(make_workspace())
    assert load_vectors(embedder, TEXTS, None) == pytest.approx(embedder.embed(TEXTS), abs=0.001)


def test_the_vector_cache_embeds_only_new_texts_and_survives_corruption(
    make_workspace, tmp_path, monkeypatch
):
    embedder, path, batches = create_embedder(make_workspace()), tmp_path / "test.vectors", []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: batches.append(texts) or embed(texts))
    expected = load_vectors(embedder, ["red", "green"], path)
    assert np.array_equal(load_vectors(embedder, ["green", "blue"], path)[0], expected[1])
    assert batches == [["red", "green"], ["blue"]]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_bytes(path.read_bytes()[:60] + b"\xff" * 8 + path.read_bytes()[68:])
    assert np.array_equal(load_vectors(embedder, ["green"], path), expected[1:])
    embedder.manifest = embedder.manifest.model_copy(update={"checksums": {}})
    load_vectors(embedder, ["green"], path)
    assert batches[2:] == [["green"], ["green"]]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("The customer wants their money back, how do I refund them?", ["refund"]),
        ("Which plan is Larkspur on, and where do refunds go?", ["refund"]),
        ("Who is on holiday in March?", ["vacation"]),
        (
            "I tidied the parser and its imports. The linter is quiet. How long do we keep nightly dumps?",
            ["dumps"],
        ),
        ("What is the weather in March in Lisbon?", []),
        ("Fill in the contact form validation", []),
        ("Yes, please go ahead", []),
    ],
)
def test_only_relevant_records_are_selected(make_workspace, prompt, expected):
    assert select_records(make_workspace(), prompt) == expected


def test_a_paraphrase_with_no_shared_keyword_is_selected(make_workspace):
    assert select_records(make_workspace(), "The SSL cert expires next week") == ["tls"]


@pytest.mark.parametrize("is_installed", [True, False])
def test_keywords_decide_without_the_model(make_workspace, monkeypatch, tmp_path, is_installed):
    if not is_installed:
        monkeypatch.setenv("AGENTX_MODELS_DIR", str(tmp_path / "models"))
    workspace = make_workspace(config=KEYWORDS_ONLY if is_installed else None)
    assert select_records(workspace, "Where do refunds go?") == ["refund"]
    assert select_records(workspace, "The SSL cert expires next week") == []
    assert not (tmp_path / "models").exists() and not list(workspace.root.rglob("*.vectors"))


@pytest.mark.parametrize("prompt", ["Wie wird das Zertifikat für die Seite erneuert?", "請求書を発行して"])
def test_the_model_is_not_used_for_another_language(make_workspace, prompt):
    workspace = make_workspace()
    assert PromptRanker(workspace, prompt, workspace.cache_dir).prompt_vector is None


def test_rank_texts_orders_by_meaning_and_retains_ties(make_workspace):
    workspace = make_workspace()
    ranker = PromptRanker(workspace, "How much do we pay for the gateway?", workspace.cache_dir)
    assert ranker.rank_texts(["gateway region: west", "gateway monthly price: $40"]) == [1, 0]
    assert ranker.rank_texts(["gateway zone: b", "gateway zone: a"]) == [0, 1]


def test_scoring_does_not_import_the_onnx_runtime(make_workspace):
    script = """
import sys
from agentx_core.context import building
from agentx_core.inference.text_ranking import PromptRanker, build_document
from agentx_core.lessons import triggers
from agentx_core.workspace import open_workspace

ranker = PromptRanker(workspace := open_workspace(), "renew the certificate", workspace.cache_dir)
ranker.score_documents([build_document("TLS renewal", "", "en")], "test")
print(len(ranker.prompt_vector) > 0, {"onnxruntime"} & set(sys.modules))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=make_workspace().root, capture_output=True, text=True
    )
    assert result.stdout == "True set()\n", result.stderr
