"""Convert a model from the hub or a directory into the files that the encoders load."""

import io
import json
import re
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from safetensors.numpy import load_file

from agentx_core.files import write_atomic
from agentx_core.inference.bert_graph import MODEL_TYPES, Head, build_bert_graph, quantize_rows
from agentx_core.inference.encoders import Embedder, Reranker, StaticEmbedder, build_row_type, load_tokenizer
from agentx_core.inference.manifest import (
    MANIFEST_FILE,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    InferenceError,
    Manifest,
    Role,
    compute_checksum,
    get_file_fingerprint,
)
from agentx_core.search.analysis import fold
from agentx_core.search.languages import DEFAULT, LATIN_STOP_WORDS, SCRIPTS
from agentx_core.text import one_line

_CHECKPOINT_FILE = "model.safetensors"
# The 8-bit weights are a quarter of the download, and faster.
_ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MIN_STOP_WORD_SHARE = 0.8
_MIN_SCRIPT_TOKENS = 1000
# No passage here is related to any question.
_PROBE_QUESTIONS = ("How do I prune a pear tree?", "Which port does the proxy use?", "Who approves expenses?")
_PROBE_PASSAGES = (
    "Tides: The moon's gravity raises the sea twice a day, most strongly at full moon.",
    "Bread: Knead the dough for ten minutes, and let it rise until it has doubled.",
    "Chess: A pawn that reaches the last rank is promoted, usually to a queen.",
)


class ModelSource(Protocol):
    def fetch_file(self, filename: str, *, required: bool = False) -> Path | None: ...


class ModelDirectory:
    """A model's files on disk. It records the fingerprint of each one that is read."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.fingerprints: dict[str, str] = {}

    def fetch_file(self, filename: str, *, required: bool = False) -> Path | None:
        path = self._directory / filename
        if path.is_file():
            self.fingerprints[str(path)] = get_file_fingerprint(path)
            return path
        if required:
            raise InferenceError(
                f"The model directory {self._directory} has no {filename}.",
                f"It needs {TOKENIZER_FILE}, and model.onnx or {_CHECKPOINT_FILE} with config.json.",
            )
        return None


def install_model(name: str, role: Role, source: ModelSource, directory: Path, *, is_default: bool) -> None:
    """Write the model into `directory`. It is run once before its manifest makes it visible.

    A default model is always converted from its checkpoint, since the ranking is fitted to that conversion.
    """
    (directory / MANIFEST_FILE).unlink(missing_ok=True)
    tokenizer = _fetch_required(source, TOKENIZER_FILE)
    settings = _read_embedding_settings(name, source, is_default) if role == "embedder" else {}
    head: Head = "classifier" if role == "reranker" else settings.get("pooling", "mean")
    try:
        weights = (
            _convert_table(source)
            if role == "static"
            else _convert_encoder(name, source, head, not is_default)
        )
    except InferenceError:
        raise
    except Exception as error:
        raise InferenceError(
            f"The weights of the model {name} cannot be read: {one_line(repr(error), 200)}.",
            f"Replace {_CHECKPOINT_FILE}, or choose another model.",
        ) from None
    files = {WEIGHTS_FILE: weights, TOKENIZER_FILE: tokenizer.read_bytes()}
    for filename, content in files.items():
        write_atomic(directory / filename, content)
    manifest = Manifest(
        name=name,
        checksums={filename: compute_checksum(directory / filename) for filename in files},
        fingerprints={filename: get_file_fingerprint(directory / filename) for filename in files},
        source_fingerprints=source.fingerprints if isinstance(source, ModelDirectory) else {},
        languages=_detect_languages(tokenizer),
        **settings,
    )
    manifest = manifest.model_copy(update=_probe_model(role, directory, manifest))
    write_atomic(directory / MANIFEST_FILE, manifest.model_dump_json().encode())


def _probe_model(role: Role, directory: Path, manifest: Manifest) -> dict[str, float]:
    """Run the model, and return the manifest's fields that only running it can tell."""
    if role == "reranker":
        Reranker(directory, manifest).score_passages(_PROBE_QUESTIONS[0], _PROBE_PASSAGES[:1])
        return {}
    if role == "static":
        return {"dimensions": StaticEmbedder(directory, manifest).embed(_PROBE_PASSAGES).shape[1]}
    embedder = Embedder(directory, manifest)
    questions = np.array([embedder.embed_query(text) for text in _PROBE_QUESTIONS])
    cosines = questions @ np.array(embedder.embed_passages(_PROBE_PASSAGES)).T
    return {"dimensions": questions.shape[1], "baseline_cosine": min(float(cosines.mean()), 0.95)}


def _fetch_required(source: ModelSource, filename: str) -> Path:
    path = source.fetch_file(filename, required=True)
    assert path is not None
    return path


def _convert_table(source: ModelSource) -> bytes:
    """Quantize the token vectors of a Model2Vec model, as an array that can be memory-mapped."""
    vectors, scales = quantize_rows(load_file(_fetch_required(source, _CHECKPOINT_FILE))["embeddings"], 127)
    rows = np.zeros(len(vectors), build_row_type(vectors.shape[1]))
    rows["vector"], rows["scale"] = vectors, scales
    np.save(output := io.BytesIO(), rows)
    return output.getvalue()


def _convert_encoder(name: str, source: ModelSource, head: Head, prefer_onnx: bool) -> bytes:
    if prefer_onnx and (exported := next(filter(None, map(source.fetch_file, _ONNX_FILES)), None)):
        return exported.read_bytes()
    config = _read_json(_fetch_required(source, "config.json"))
    if config.get("model_type") not in MODEL_TYPES or config.get("hidden_act") != "gelu":
        raise InferenceError(
            f"The model {name} has no model.onnx, and its architecture ({config.get('model_type')}) "
            "cannot be converted.",
            "Choose a BERT or RoBERTa model, or one that is exported to ONNX.",
        )
    return build_bert_graph(_fetch_required(source, _CHECKPOINT_FILE), config, head)


def _read_embedding_settings(name: str, source: ModelSource, is_default: bool) -> dict[str, Any]:
    prompts = _read_json(source.fetch_file("config_sentence_transformers.json")).get("prompts")
    if not isinstance(prompts, dict) or not any(prompts.values()):
        # The E5 family needs its prefixes, and says so only in its model card.
        is_e5 = re.search(r"\be5\b", Path(name).name.lower())
        prompts = {"query": "query: ", "passage": "passage: "} if is_e5 else {}
    pooling = _read_json(source.fetch_file("1_Pooling/config.json", required=is_default))
    return {
        "pooling": "first" if pooling.get("pooling_mode_cls_token") else "mean",
        "query_prefix": str(prompts.get("query") or ""),
        "passage_prefix": str(prompts.get("document") or prompts.get("passage") or ""),
    }


def _read_json(path: Path | None) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes()) if path else None
    except (ValueError, RecursionError):
        raise InferenceError(f"{path} is not valid JSON.", "Replace the file.") from None
    return settings if isinstance(settings, dict) else {}


def _detect_languages(tokenizer: Path) -> tuple[str, ...]:
    """Return the languages that the vocabulary covers. In any other, a model's scores are noise."""
    tokens = {fold(token.lstrip("▁Ġ#")) for token in load_tokenizer(tokenizer).get_vocab()} - {""}
    latin = [
        language
        for language, words in LATIN_STOP_WORDS.items()
        if language == DEFAULT or len(words & tokens) >= _MIN_STOP_WORD_SHARE * len(words)
    ]
    others = [
        language
        for first, last, language, _ in SCRIPTS
        if sum(first <= token[0] <= last for token in tokens) >= _MIN_SCRIPT_TOKENS
    ]
    return (*latin, *others)
