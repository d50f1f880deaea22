"""Turn a BERT encoder in safetensors into the 8-bit ONNX file that onnxruntime reads.

The libraries that export ONNX need PyTorch, so the graph is written out here.
"""

import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.quant_utils import add_pre_process_metadata

from walkaway.core.errors import InputError
from walkaway.store.weights import converted, read_safetensors

# Rename it when the conversion changes, so that older results are not reused.
_CONVERTED = "int8-v1.onnx"


def as_onnx(name: str, config: Path, tensors: Path) -> Path:
    """The ONNX file for these weights, converted on first use."""
    try:
        return converted([config, tensors], _CONVERTED, partial(_convert, config, tensors))
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{name} is not a plain BERT encoder ({type(error).__name__}: {error}). "
            "Export it to ONNX, and set weights to the folder with model.onnx and tokenizer.json."
        ) from None


def _convert(config_file: Path, tensors: Path, target: Path) -> None:
    config = json.loads(config_file.read_text())
    if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
        raise ValueError(f"it is {config['model_type']} with {config['hidden_act']}")
    graph = _Graph(dict(read_safetensors(tensors)), config)
    value = graph.embeddings()
    for number in range(config["num_hidden_layers"]):
        value = graph.layer(value, f"encoder.layer.{number}")
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    by_token = helper.make_tensor_value_info(value, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    whole = helper.make_graph(graph.nodes, "encoder", [ids], [by_token], graph.constants)
    model = helper.make_model(whole, opset_imports=[onnx.OperatorSetIdProto(version=20)], ir_version=9)
    # Without this mark the library warns, through the root logger, of a step that this graph does not need.
    add_pre_process_metadata(model)
    quantize_dynamic(model, target, per_channel=True, reduce_range=True, op_types_to_quantize=["MatMul"])


class _Graph:
    """For one text at a time, so it needs no attention mask."""

    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def linear(self, value: str, name: str) -> str:
        product = self.op("MatMul", value, self.weights[f"{name}.weight"].T)
        return self.op("Add", product, self.weights[f"{name}.bias"])

    def norm(self, value: str, name: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", value, scale, shift, epsilon=self.config["layer_norm_eps"])

    def embeddings(self) -> str:
        table = "embeddings.{}_embeddings.weight".format
        words, places, kinds = (self.weights[table(part)] for part in ("word", "position", "token_type"))
        used = self.op("Slice", places + kinds[0], [0], self.op("Shape", "input_ids", start=1))
        return self.norm(self.op("Add", self.op("Gather", words, "input_ids"), used), "embeddings")

    def layer(self, value: str, name: str) -> str:
        width, heads = self.config["hidden_size"], self.config["num_attention_heads"]
        size = width // heads

        def by_head(part: str, order: list[int]) -> str:
            split = self.op("Reshape", self.linear(value, f"{name}.attention.self.{part}"), [-1, heads, size])
            return self.op("Transpose", split, perm=order)

        scores = self.op("MatMul", by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0]))
        attention = self.op("Softmax", self.op("Mul", scores, np.float32(size**-0.5)))
        weighted = self.op("MatMul", attention, by_head("value", [1, 0, 2]))
        mixed = self.op("Transpose", weighted, perm=[1, 0, 2])
        attended = self.linear(self.op("Reshape", mixed, [1, -1, width]), f"{name}.attention.output.dense")
        value = self.norm(self.op("Add", attended, value), f"{name}.attention.output")
        hidden = self.op("Gelu", self.linear(value, f"{name}.intermediate.dense"))
        return self.norm(self.op("Add", self.linear(hidden, f"{name}.output.dense"), value), f"{name}.output")

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
