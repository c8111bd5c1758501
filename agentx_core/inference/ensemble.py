"""Several embedding models as one. Models that were trained on different data miss different passages."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from agentx_core.inference.encoders import MAX_THREADS, Embedder, Vectors


class EmbedderEnsemble:
    """Concatenate the members' vectors, scaled so that each has an equal say in a cosine."""

    def __init__(self, members: Sequence[Embedder]) -> None:
        self._members, manifests = members, [member.manifest for member in members]
        # A model whose cosines span a narrow range needs a larger share.
        ranges = [1 / (1 - manifest.baseline_cosine) for manifest in manifests]
        self._shares = [value / sum(ranges) for value in ranges]
        self.name = " and ".join(manifest.name for manifest in manifests)
        self.digest = "-".join(manifest.digest for manifest in manifests)
        self.dimensions = sum(manifest.dimensions for manifest in manifests)
        self.languages = set.intersection(*(set(manifest.languages) for manifest in manifests))
        self._baseline = sum(
            share * manifest.baseline_cosine for share, manifest in zip(self._shares, manifests, strict=True)
        )

    def embed_query(self, text: str) -> Vectors:
        return self._concatenate_vectors(member.embed_query(text) for member in self._members)

    def embed_passages(self, texts: Iterable[str], thread_count: int = MAX_THREADS) -> list[Vectors]:
        with ThreadPoolExecutor(thread_count) as pool:
            return list(pool.map(self._embed_passage, texts))

    def compute_similarity(self, cosine: float) -> float:
        """Rescale `cosine` so that unrelated texts have about 0, and equal texts 1."""
        return (cosine - self._baseline) / (1 - self._baseline)

    def _embed_passage(self, text: str) -> Vectors:
        return self._concatenate_vectors(member.embed_passage(text) for member in self._members)

    def _concatenate_vectors(self, vectors: Iterable[Vectors]) -> Vectors:
        return np.concatenate(
            [math.sqrt(share) * vector for share, vector in zip(self._shares, vectors, strict=True)]
        )
