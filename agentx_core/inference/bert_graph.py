"""Build an 8-bit ONNX graph from a BERT or RoBERTa checkpoint in safetensors, without torch.

The graph takes one unpadded sequence, so it has no attention mask, and a result never depends on a batch.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

Head = Literal["first", "mean", "classifier"]
"""The output: the first token's state, every token's state, or the logit of a sequence classifier."""

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")

_CONTRIB = "com.microsoft"
# Without VNNI, x86 sums two 8-bit products in 16 bits. Weights of 7 bits cannot overflow that.
_MAX_WEIGHT = 63
_MAX_EMBEDDING = 127


def build_bert_graph(checkpoint: Path, config: Mapping[str, Any], head: Head) -> bytes:
    """Return the serialized model. Raises `KeyError` if `checkpoint` or `config` lacks an entry."""
    tensors = {
        name.removeprefix("bert.").removeprefix("roberta."): tensor
        for name, tensor in load_file(checkpoint).items()
    }
    graph = _GraphBuilder(tensors, config)
    states = graph.add_embeddings()
    layer_count = config["num_hidden_layers"]
    for index in range(layer_count):
        first_only = head != "mean" and index == layer_count - 1
        states = graph.add_layer(states, f"encoder.layer.{index}", first_only=first_only)
    if head == "classifier":
        is_bert = config["model_type"] == "bert"
        pooler, output = (
            ("pooler.dense", "classifier") if is_bert else ("classifier.dense", "classifier.out_proj")
        )
        states = graph.add_linear(graph.add_node("Tanh", graph.add_linear(states, pooler)), output)
    return graph.serialize(states)


def quantize_rows(matrix: NDArray[Any], max_value: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return `matrix` as integers within ±`max_value`, and the scale of each row."""
    matrix = matrix.astype(np.float32)
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / max_value
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _GraphBuilder:
    def __init__(self, tensors: Mapping[str, NDArray[Any]], config: Mapping[str, Any]) -> None:
        self._tensors, self._config = tensors, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add_node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"node_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def add_constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add_tensor(self, name: str) -> str:
        return self.add_constant(self._tensors[name].astype(np.float32))

    def add_embeddings(self) -> str:
        table, scales = quantize_rows(self._tensors["embeddings.word_embeddings.weight"], _MAX_EMBEDDING)
        rows = self.add_node("Gather", self.add_constant(table), "input_ids")
        words = self.add_node(
            "Mul",
            self.add_node("Cast", rows, to=TensorProto.FLOAT),
            self.add_node("Gather", self.add_constant(scales[:, None]), "input_ids"),
        )
        types = self.add_node(
            "Gather", self.add_tensor("embeddings.token_type_embeddings.weight"), "token_type_ids"
        )
        # RoBERTa counts positions from the id after its padding token.
        offset = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        position_table = self._tensors["embeddings.position_embeddings.weight"][None, offset:]
        length = self.add_node("Shape", "input_ids", start=1)
        positions = self._add_prefix(self.add_constant(position_table.astype(np.float32)), length)
        return self._add_norm(self.add_node("Add", words, types), positions, "embeddings.LayerNorm")

    def add_layer(self, states: str, prefix: str, *, first_only: bool) -> str:
        """With `first_only`, compute only the first token's output, which saves most of the layer."""
        keys = self.add_linear(states, f"{prefix}.attention.self.key")
        values = self.add_linear(states, f"{prefix}.attention.self.value")
        if first_only:
            states = self._add_prefix(states, self.add_constant([1]))
        queries = self.add_linear(states, f"{prefix}.attention.self.query")
        head_count = self._config["num_attention_heads"]
        context = self.add_node(
            "MultiHeadAttention", queries, keys, values, domain=_CONTRIB, num_heads=head_count
        )
        attended = self.add_linear(context, f"{prefix}.attention.output.dense")
        states = self._add_norm(attended, states, f"{prefix}.attention.output.LayerNorm")
        hidden = self.add_node(
            "Gelu", self.add_linear(states, f"{prefix}.intermediate.dense"), domain=_CONTRIB
        )
        return self._add_norm(
            self.add_linear(hidden, f"{prefix}.output.dense"), states, f"{prefix}.output.LayerNorm"
        )

    def add_linear(self, states: str, prefix: str) -> str:
        weights, scales = quantize_rows(self._tensors[f"{prefix}.weight"], _MAX_WEIGHT)
        operands = (
            self.add_constant(weights.T),
            self.add_constant(scales),
            "",
            self.add_tensor(f"{prefix}.bias"),
        )
        return self.add_node("DynamicQuantizeMatMul", states, *operands, domain=_CONTRIB)

    def serialize(self, output: str) -> bytes:
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids")
        ]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())

    def _add_prefix(self, states: str, length: str) -> str:
        """Keep the first `length` tokens of `states`."""
        return self.add_node("Slice", states, self.add_constant([0]), length, self.add_constant([1]))

    def _add_norm(self, states: str, residual: str, prefix: str) -> str:
        weights = self.add_tensor(f"{prefix}.weight"), self.add_tensor(f"{prefix}.bias")
        epsilon = self._config["layer_norm_eps"]
        return self.add_node(
            "SkipLayerNormalization", states, residual, *weights, domain=_CONTRIB, epsilon=epsilon
        )
