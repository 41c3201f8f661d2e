"""Writes a BERT or RoBERTa detector as an 8-bit ONNX graph: `input_ids` to `logits`, one window, no padding.

The graph is written out rather than traced, because the choice of kernels is worth a quarter of the time.
"""

from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from consumers.detector import onnx_backend
from consumers.detector.network import Network
from consumers.detector.training.pruning import in_use
from storage.errors import BadInput

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
# Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights would overflow.
WEIGHT_LEVELS = 63
SCALES = ".scales"
ALL = slice(None)


def write_onnx(network: Network, folder: Path) -> None:
    config = network.encoder.config
    is_plain = config.model_type in ("bert", "roberta") and config.hidden_act == "gelu"
    if not is_plain or (network.card.head, network.card.input) != ("tokens", "windows"):
        raise BadInput("only a BERT or RoBERTa with the tokens head on windows can be exported; others run on torch")
    graph, body = _Graph(network), network.encoder.base_model
    hidden = graph.embed(
        body.embeddings, first_position=config.pad_token_id + 1 if config.model_type == "roberta" else 0
    )
    for layer in body.encoder.layer:
        own, in_heads, units = layer.attention.self, in_use(layer.attention.output.dense), in_use(layer.output.dense)
        # One product for the three, so that their input is quantised once.
        joined = graph.linear(hidden, own.query, own.key, own.value, outputs=in_heads)
        parts = graph.nodes("Split", [joined], 3, axis=-1, num_outputs=3)
        heads = len(in_heads) // own.attention_head_size
        attended = graph.node("MultiHeadAttention", *parts, domain=RUNTIME, num_heads=heads)
        hidden = graph.add_and_norm(attended, hidden, layer.attention.output)
        widened = graph.node("Gelu", graph.linear(hidden, layer.intermediate.dense, outputs=units), domain=RUNTIME)
        hidden = graph.add_and_norm(widened, hidden, layer.output)
    classifier = network.encoder.classifier
    logits = graph.node("MatMul", hidden, graph.constant(_array(classifier.weight).T, classifier.weight))
    logits = graph.node("Add", logits, graph.constant(_array(classifier.bias), classifier.bias))
    onnx.save(graph.model(logits), folder / onnx_backend.FILE)
    network.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def read_onnx(network: Network, folder: Path) -> None:
    """Puts the weights of a graph that `write_onnx` made into a network of the same base, to be trained further."""
    constants = onnx.load(folder / onnx_backend.FILE).graph.initializer
    stored = {constant.name: torch.tensor(numpy_helper.to_array(constant)) for constant in constants}
    # What the graph lacks stays zero: pruned units, and the only token type, which it has added to the positions.
    weights = {name: torch.zeros_like(old) for name, old in network.encoder.state_dict().items()}
    if {name for name in weights if "type" not in name} - {one for name in stored for one in name.split("+")}:
        raise BadInput(f"{folder} doesn't hold the weights of this recipe's encoder, or not as many layers")
    for name, values in stored.items():
        if name.endswith((".weight", ".bias")):
            values = values * stored.get(name + SCALES, 1.0)
            rows = values.t() if "embeddings" not in name else values
            for one, part in zip(name.split("+"), rows.chunk(name.count("+") + 1), strict=True):
                weights[one][tuple(map(slice, part.shape))] = part
    network.encoder.load_state_dict(weights)


class _Graph:
    def __init__(self, network: Network) -> None:
        self._names = {parameter: name for name, parameter in network.encoder.named_parameters()}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: ArrayLike, *parameters: torch.nn.Parameter, suffix: str = "") -> str:
        """Named after the parameters that it holds, so that `read_onnx` finds them."""
        name = "+".join(self._names[one] for one in parameters) or f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name + suffix))
        return self._constants[-1].name

    def nodes(self, operator: str, inputs: list[str], outputs: int, **attributes: object) -> list[str]:
        names = [f"{operator}{len(self._nodes)}_{index}" for index in range(outputs)]
        self._nodes.append(helper.make_node(operator, inputs, names, names[0], **attributes))  # type: ignore[arg-type]
        return names

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        return self.nodes(operator, list(inputs), 1, **attributes)[0]

    def embed(self, embeddings: torch.nn.Module, first_position: int) -> str:
        words, positions, types = (
            embeddings.get_parameter(f"{kind}_embeddings.weight") for kind in ("word", "position", "token_type")
        )
        levels, scales = _quantised(_array(words), 127)
        rows = self.node("Cast", self.node("Gather", self.constant(levels, words), "input_ids"), to=TensorProto.FLOAT)
        scales_of_rows = self.node("Gather", self.constant(scales[:, None], words, suffix=SCALES), "input_ids")
        rows = self.node("Mul", rows, scales_of_rows)
        first = self.constant([first_position])
        last = self.node("Add", first, self.node("Shape", "input_ids", start=1))
        used = self.node("Slice", self.constant(_array(positions + types[0]), positions), first, last)
        return self._norm(self.node("Add", rows, used), embeddings.get_submodule("LayerNorm"))

    def linear(self, hidden: str, *layers: torch.nn.Module, outputs: torch.Tensor | slice = ALL) -> str:
        """Without what was pruned."""
        weights, biases = ([one.get_parameter(name) for one in layers] for name in ("weight", "bias"))
        matrix = torch.cat([one[outputs] for one in weights])
        levels, scales = _quantised(_array(matrix[:, in_use(layers[0])]), WEIGHT_LEVELS)
        inputs = self.constant(levels.T, *weights), self.constant(scales, *weights, suffix=SCALES)
        bias = self.constant(_array(torch.cat([one[outputs] for one in biases])), *biases)
        return self.node("DynamicQuantizeMatMul", hidden, *inputs, "", bias, domain=RUNTIME)

    def add_and_norm(self, hidden: str, residual: str, block: torch.nn.Module) -> str:
        summed = self.node("Add", self.linear(hidden, block.get_submodule("dense")), residual)
        return self._norm(summed, block.get_submodule("LayerNorm"))

    def _norm(self, hidden: str, norm: torch.nn.Module) -> str:
        """Spelt out, which is faster on the CPU than the runtime's own LayerNormalization."""
        last = self.constant([-1])
        centred = self.node("Sub", hidden, self.node("ReduceMean", hidden, last))
        variance = self.node("ReduceMean", self.node("Mul", centred, centred), last)
        spread = self.node("Sqrt", self.node("Add", variance, self.constant(np.array(norm.eps, np.float32))))
        standard = self.node("Mul", centred, self.node("Reciprocal", spread))
        weight, bias = (self.constant(_array(one), one) for one in map(norm.get_parameter, ("weight", "bias")))
        return self.node("Add", self.node("Mul", standard, weight), bias)

    def model(self, logits: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])]
        outputs = [helper.make_tensor_value_info(logits, TensorProto.FLOAT, [1, "tokens", None])]
        self._nodes[-1].output[0] = outputs[0].name = "logits"
        graph = helper.make_graph(self._nodes, "detector", inputs, outputs, self._constants)
        return helper.make_model(
            graph, ir_version=9, opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(RUNTIME, 1)]
        )


def _array(tensor: torch.Tensor) -> NDArray[np.float32]:
    return tensor.detach().float().numpy()


def _quantised(rows: NDArray[np.float32], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """With a scale for each row."""
    scales = (np.maximum(np.abs(rows).max(axis=1), 1e-12) / levels).astype(np.float32)
    return np.round(rows / scales[:, None]).astype(np.int8), scales
