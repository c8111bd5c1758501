"""The graphs that are converted from the default checkpoints."""

import pytest

from agentx_core.inference.registry import load_embedder, load_reranker


def test_reranker_reproduces_the_logits_of_its_model_card(make_workspace):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    logits = load_reranker(make_workspace()).score_passages("How many people live in Berlin?", passages)
    assert logits == pytest.approx([8.607, -4.320], abs=0.3)


def test_similarity_is_near_zero_for_unrelated_text_and_high_for_an_answer(make_workspace):
    embedder = load_embedder(make_workspace())
    vectors = embedder.embed_passages(
        ["Dumps are retained for 35 days.", "Otters hold hands while they sleep."]
    )
    question = embedder.embed_query("How long do we keep database backups?")
    related, unrelated = (embedder.compute_similarity(float(vector @ question)) for vector in vectors)
    assert related > 0.35 and abs(unrelated) < 0.2
