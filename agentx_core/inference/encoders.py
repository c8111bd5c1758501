"""Run installed models. Every encoder is safe to share between threads."""

import json
import os
import unicodedata
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from agentx_core.inference.manifest import TOKENIZER_FILE, WEIGHTS_FILE, InferenceError, Manifest
from agentx_core.text import one_line, printable

MAX_TOKENS = 256
MAX_THREADS = min(os.cpu_count() or 1, 8)

_MAX_TEXT_CHARS = 4000
# Above either limit, compiling the full vocabulary once is cheaper than pruning it for each batch.
_MAX_PRUNED_BATCHES, _MAX_PRUNED_BATCH_CHARS = 6, 10_000

Vectors = NDArray[np.float32]


def build_row_type(dimensions: int) -> np.dtype[Any]:
    """Return the record type of one 8-bit vector."""
    return np.dtype([("scale", "<f4"), ("vector", "i1", (dimensions,))])


def normalize_vectors(vectors: NDArray[Any]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(np.nan_to_num(vectors / np.maximum(lengths, 1e-12)), np.float32)


def import_runtime() -> Any:
    """Return the `onnxruntime` module, with its telemetry off."""
    # The runtime reads this once, at import. Otherwise it stores a device id and uploads events.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime  # type: ignore[import-untyped]

    return onnxruntime


def load_tokenizer(path: Path) -> CompiledTokenizer:
    try:
        return Tokenizer.from_file(str(path)).compile()
    except Exception as error:
        raise _build_error(str(path), error) from None


class StaticEmbedder:
    """Average precomputed token vectors, with no ONNX runtime.

    Compiling the full vocabulary takes longer than the prompt hook can spare. So the first small batches
    of a process compile only the tokens that can occur in them, which gives the same token ids.
    """

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        self.manifest = manifest
        self._tokenizer_path, self._batch_count = directory / TOKENIZER_FILE, 0
        try:
            self._definition = from_json(self._tokenizer_path.read_bytes(), cache_strings=False)
            table = np.asarray(np.load(directory / WEIGHTS_FILE, mmap_mode="r"))
            self._vectors, self._scales = table["vector"], table["scale"]
        except (OSError, ValueError, LookupError) as error:
            raise _build_error(f"The model {manifest.name}", error) from None

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text, or zeros for one that has no known token."""
        texts = [_sanitize(text) for text in texts]
        tokenizer = self._select_tokenizer(" ".join(texts))
        unknown_id = tokenizer.token_to_id("[UNK]")
        sums = np.zeros((len(texts), self._vectors.shape[1]), np.float32)
        for index, text in enumerate(texts):
            encoding = tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None)
            ids = np.array([token_id for token_id in encoding.ids if token_id != unknown_id], np.int64)
            sums[index] = self._scales[ids] @ self._vectors[ids].astype(np.float32)
        return normalize_vectors(sums)

    @cached_property
    def _full_tokenizer(self) -> CompiledTokenizer:
        tokenizer, self._definition = load_tokenizer(self._tokenizer_path), None
        return tokenizer

    def _select_tokenizer(self, text: str) -> CompiledTokenizer:
        self._batch_count += 1
        is_small = self._batch_count <= _MAX_PRUNED_BATCHES and len(text) <= _MAX_PRUNED_BATCH_CHARS
        if is_small and (pruned := _prune_vocabulary(self._definition, text)):
            return Tokenizer.from_str(json.dumps(pruned)).compile()
        return self._full_tokenizer


def _prune_vocabulary(definition: Any, text: str) -> dict[str, Any] | None:
    """Return `definition` without tokens that cannot occur in `text`, or None if it is not uncased BERT."""
    try:
        model, normalizer = definition["model"], definition["normalizer"]
        pipeline = (model["type"], normalizer["type"], normalizer["lowercase"], definition["pre_tokenizer"])
        if pipeline != ("WordPiece", "BertNormalizer", True, {"type": "BertPreTokenizer"}):
            return None
        vocabulary, prefix = model["vocab"], model["continuing_subword_prefix"]
        tokens = {model["unk_token"], *(token["content"] for token in definition["added_tokens"])}
    except (LookupError, TypeError):
        return None
    max_length = max(map(len, vocabulary), default=0)
    substrings = {
        word[start:end]
        for word in set(unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode().lower().split())
        for start in range(len(word))
        for end in range(start + 1, min(start + max_length, len(word)) + 1)
    }
    tokens.update(substrings, (prefix + substring for substring in substrings))
    if not text.isascii():
        tokens.update(token for token in vocabulary if not token.isascii())
    pruned = {token: vocabulary[token] for token in tokens if token in vocabulary}
    return {**definition, "model": {**model, "vocab": pruned}}


class _Transformer:
    """Texts run one at a time on one thread each, so that no result depends on its batch."""

    def __init__(self, directory: Path, manifest: Manifest) -> None:
        onnxruntime = import_runtime()
        self.manifest = manifest
        self._tokenizer = load_tokenizer(directory / TOKENIZER_FILE)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                directory / WEIGHTS_FILE, options, ["CPUExecutionProvider"]
            )
        except Exception as error:
            raise _build_error(f"The model {manifest.name}", error) from None
        self._input_names = [node.name for node in self._session.get_inputs()]
        output_names = [node.name for node in self._session.get_outputs()]
        self._output_name = "sentence_embedding" if "sentence_embedding" in output_names else output_names[0]

    def _run_session(self, *texts: str) -> Vectors:
        """Run the model on one text or one pair."""
        try:
            sanitized = [_sanitize(text) for text in texts]
            encoding = self._tokenizer.encode(
                sanitized if texts[1:] else sanitized[0], padding=None, truncation=Truncation(MAX_TOKENS)
            )
            ids = np.array([encoding.ids or [0]], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.array([encoding.type_ids or [0]], np.int64),
            }
            outputs = self._session.run(
                [self._output_name], {name: inputs[name] for name in self._input_names}
            )
        except Exception as error:
            raise _build_error(f"The model {self.manifest.name}", error) from None
        return np.asarray(outputs[0][0], np.float32)


class Embedder(_Transformer):
    """Map a question or a passage to a unit vector."""

    def embed_query(self, text: str) -> Vectors:
        return self._embed_text(self.manifest.query_prefix + text)

    def embed_passage(self, text: str) -> Vectors:
        return self._embed_text(self.manifest.passage_prefix + text)

    def embed_passages(self, texts: Iterable[str], thread_count: int = MAX_THREADS) -> list[Vectors]:
        with ThreadPoolExecutor(thread_count) as pool:
            return list(pool.map(self.embed_passage, texts))

    def _embed_text(self, text: str) -> Vectors:
        states = self._run_session(text)
        if states.ndim == 2:
            states = states[0] if self.manifest.pooling == "first" else states.mean(axis=0)
        return normalize_vectors(states)


class Reranker(_Transformer):
    """A cross-encoder, which reads a question together with a passage."""

    def score_passages(self, question: str, passages: Sequence[str]) -> list[float]:
        """Return the relevance logit of each passage."""
        with ThreadPoolExecutor(MAX_THREADS) as pool:
            return list(
                pool.map(lambda passage: float(self._run_session(question, passage).flat[-1]), passages)
            )


def _sanitize(text: str) -> str:
    text = text[:_MAX_TEXT_CHARS]
    return text if text.isprintable() else printable(text)


def _build_error(subject: str, error: Exception) -> InferenceError:
    return InferenceError(
        f"{subject} cannot be used: {one_line(str(error), 200).rstrip('.')}.",
        "Replace its files, or choose another model.",
    )
