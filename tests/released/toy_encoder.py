"""A made-up sentence encoder. Unlike a quantised one, it gives the same vectors on every processor.

The fixtures hold the hashes of its files, so their bytes must not change.
"""

import json
import string

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_WIDTH = 8


def write_encoder(folder):
    """A text's vector is the mean of its letters' and digits' vectors."""
    folder.mkdir()
    vocabulary = {token: id for id, token in enumerate(["?", *string.ascii_letters, *string.digits])}
    start = {"SpecialToken": {"id": "?", "type_id": 0}}
    text = {"Sequence": {"id": "A", "type_id": 0}}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "model": {"type": "BPE", "vocab": vocabulary, "merges": [], "unk_token": "?"},
        "post_processor": {  # so that an empty text has a vector too
            "type": "TemplateProcessing",
            "single": [start, text],
            "pair": [start, text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"?": {"id": "?", "ids": [0], "tokens": ["?"]}},
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    vectors = np.float32(
        [[pow(id + 2, 3 + 2 * place, 101) - 50 for place in range(_WIDTH)] for id in vocabulary.values()]
    )
    vectors[0] /= 16  # it stands for every space and sign, which would drown the letters
    graph = helper.make_graph(
        [helper.make_node("Gather", ["vectors", "input_ids"], ["by_token"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("by_token", TensorProto.FLOAT, [1, "tokens", _WIDTH])],
        [numpy_helper.from_array(vectors, "vectors")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
