"""A wiki with its index, and a tiny embedding model that needs no hub."""

import json

from agentx_core.query.retrieval import rank_pages
from agentx_core.search.index import SearchIndex
from agentx_core.wiki.folder import open_wiki
from agentx_models.pages import Viewer

PERSON = Viewer(is_person=True)

# Each row is one direction of the model's space, so words in a row mean the same to it.
SYNONYMS = [
    ["car", "automobile", "vehicle"],
    ["invoice", "bill", "receipt"],
    ["holiday", "vacation", "leave"],
    ["backup", "snapshot", "copy"],
]


class Searching:
    def __init__(self, workspace):
        self.workspace = workspace
        self.wiki = open_wiki(workspace)
        self.root = self.wiki.root
        self.index = SearchIndex(self.wiki)

    def again(self):
        """As the next command would find it."""
        return Searching(self.workspace)

    def hits(self, query, viewer=PERSON, limit=10):
        self.index.refresh()
        return self.index.search(query, self.wiki.scope(viewer), limit)

    def paths(self, query, viewer=PERSON, limit=10):
        return [hit.path for hit in self.hits(query, viewer, limit)]

    def rank(self, query, viewer=PERSON):
        self.index.refresh()
        return rank_pages(self.index, query, self.wiki.scope(viewer), 10, None)


def private(text, owner="ada"):
    return f"---\naccess: private\nowner: {owner}\n---\n{text}"


def write_model(folder, synonyms=SYNONYMS):
    """A real ONNX model and tokenizer: each token's state is looked up in a table."""
    import numpy as np
    import onnx
    from onnx import TensorProto, helper, numpy_helper

    vocabulary = {word: at for at, word in enumerate(["[UNK]", *(w for row in synonyms for w in row)])}
    table = np.zeros((len(vocabulary), len(synonyms)), np.float32)
    for direction, row in enumerate(synonyms):
        table[[vocabulary[word] for word in row], direction] = 1
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "lookup",
        [
            helper.make_tensor_value_info(n, TensorProto.INT64, [1, None])
            for n in ("input_ids", "attention_mask")
        ],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, [1, None, len(synonyms)])],
        [numpy_helper.from_array(table, "table")],
    )
    folder.mkdir(parents=True, exist_ok=True)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder
