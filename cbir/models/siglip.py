"""SigLIP's two towers as ONNX graphs, built from the published weights.

Both are plain transformers (Zhai et al., 2023; Tschannen et al., 2025). Two changes make them
fast: products are taken in small integers, and the picture tower merges like tokens as it goes.
"""

import math

import numpy as np
from onnx import ModelProto

from cbir.measures.base import Array
from cbir.models.checkpoint import Checkpoint, Weights
from cbir.models.graph import Graph, Value

# Without VNNI, x86 adds each two products of a weight and an activation (0 to 255) in 16 bits.
# With weights no larger than this the sum fits, so every processor gives the same answer.
LARGEST_WEIGHT = 64
# These layers, as shares of the depth, merge tokens. Earlier merging costs most accuracy, and
# later merging saves little time.
_MERGING_DEPTHS = (0.15, 0.7)
_MERGED_SHARE = 1 / 14  # of the picture's patches, in each of those layers
_GELU_FLOOR = 0.17  # no value of GELU is further below zero


def picture_tower(checkpoint: Checkpoint, exact: bool = False) -> ModelProto:
    """From RGB values of 0 to 255 (row, column, channel) to the picture's vector.

    An `exact` tower is the published one in float32, for comparison.
    """
    weights = checkpoint.weights("vision_model")
    kernels, bias = weights.pair("embeddings.patch_embedding")
    positions = weights["embeddings.position_embedding.weight"]
    count, patch = len(positions), kernels.shape[-1]
    grid = math.isqrt(count)
    graph = Graph(grid * patch, grid * patch, 3)
    tower = _Tower(graph, weights, count, exact)

    pixels = graph.Sub(graph.Div(graph.input, 127.5), 1.0)
    patches = graph.Transpose(graph.Reshape(pixels, [grid, patch] * 2 + [3]), perm=[0, 2, 4, 1, 3])
    x = graph.MatMul(graph.Reshape(patches, [count, -1]), kernels.reshape(len(bias), -1).T)
    x = graph.Add(x, positions + bias)
    for depth, layer in enumerate(weights.layers):
        x = tower.attend(x, layer)
        if not exact and _MERGING_DEPTHS[0] < depth / len(weights.layers) < _MERGING_DEPTHS[1]:
            x = tower.merge(x, round(count * _MERGED_SHARE))
        x = tower.feed_forward(x, f"{layer}.layer_norm2", f"{layer}.mlp")
    x = tower.pool(tower.normalize(x, "post_layernorm"))
    return graph.finish(tower.feed_forward(x, "head.layernorm", "head.mlp"))


def text_tower(checkpoint: Checkpoint, exact: bool = False) -> ModelProto:
    """From the tokens' rows of the vocabulary, padded to the full length, to the text's vector."""
    weights = checkpoint.weights("text_model")
    positions = weights["embeddings.position_embedding.weight"]
    graph = Graph(*positions.shape)
    tower = _Tower(graph, weights, len(positions), exact)

    x = graph.Add(graph.input, positions)
    for layer in weights.layers:
        x = tower.attend(x, layer)
        if layer == weights.layers[-1]:
            x = graph.Gather(x, [-1])  # only the last token is read out
        x = tower.feed_forward(x, f"{layer}.layer_norm2", f"{layer}.mlp")
    x = tower.normalize(x, "final_layer_norm")
    return graph.finish(graph.Gemm(x, *weights.pair("head"), transB=1))


class _Tower:
    """The steps of a transformer. Each takes and gives tokens, one to a row."""

    def __init__(self, graph: Graph, weights: Weights, count: int, exact: bool) -> None:
        self._graph, self._weights, self._exact = graph, weights, exact
        self._count = count
        self._sizes = graph.Identity(np.ones((count, 1)))  # patches in each token

    def normalize(self, x: Value, name: str) -> Value:
        scale, shift = self._weights.pair(name)
        return self._graph.LayerNormalization(x, scale, shift, epsilon=self._weights.epsilon)

    def attend(self, x: Value, layer: str) -> Value:
        graph, weights = self._graph, self._weights
        query, key, value = (weights.pair(f"{layer}.self_attn.{part}_proj") for part in "qkv")
        # All three are one product, whose queries come out scaled for the softmax.
        scale = math.sqrt(weights.heads / len(query[1]))
        stacked = (
            np.concatenate([q * scale, k, v]) for q, k, v in zip(query, key, value, strict=True)
        )
        parts = self._linear(self.normalize(x, f"{layer}.layer_norm1"), *stacked)
        by_head = graph.Reshape(parts, [self._count, 3 * weights.heads, -1])
        by_head = graph.Transpose(by_head, perm=[1, 0, 2])
        queries, keys, values = graph.node("Split", 3, by_head, num_outputs=3)
        scores = graph.MatMul(queries, graph.Transpose(keys, perm=[0, 2, 1]))
        mixed = graph.Transpose(graph.MatMul(self._shares(scores), values), perm=[1, 0, 2])
        mixed = graph.Reshape(mixed, [self._count, -1])
        return graph.Add(x, self._linear(mixed, *weights.pair(f"{layer}.self_attn.out_proj")))

    def feed_forward(self, x: Value, norm: str, mlp: str) -> Value:
        graph, weights = self._graph, self._weights
        hidden = graph.FastGelu(self._linear(self.normalize(x, norm), *weights.pair(f"{mlp}.fc1")))
        matrix, bias = weights.pair(f"{mlp}.fc2")
        if self._exact:
            return graph.Add(x, self._linear(hidden, matrix, bias))
        # A few tokens are huge here. On one scale with those, all others would round to nothing.
        peaks = graph.Max(graph.ReduceMax(hidden, [1]), _GELU_FLOOR)
        product = self._linear(graph.Div(hidden, peaks), matrix, np.zeros_like(bias))
        return graph.Add(x, graph.Add(graph.Mul(product, peaks), bias))

    def merge(self, x: Value, pairs: int) -> Value:
        """Average so many even tokens into the odd ones most like them (Bolya et al., 2023).

        Pairs are chosen by Ward's criterion, the squared error that merging them brings.
        """
        graph = self._graph
        even, odd = np.arange(0, self._count, 2), np.arange(1, self._count, 2)

        def pairwise_sums(column: Value) -> Value:
            return graph.Add(graph.Gather(column, even), graph.Transpose(graph.Gather(column, odd)))

        products = graph.Gemm(graph.Gather(x, even), graph.Gather(x, odd), transB=1, alpha=2.0)
        distances = graph.Sub(pairwise_sums(graph.ReduceSumSquare(x, [1])), products)
        costs = graph.Div(distances, pairwise_sums(graph.Reciprocal(self._sizes)))
        cheapest = graph.ReduceMin(costs, [1], keepdims=0)
        _, order = graph.node("TopK", 2, cheapest, [len(even)], largest=0)
        merged, kept = graph.node("Split", 2, order, [pairs, len(even) - pairs])
        targets = graph.Gather(graph.ArgMin(costs, axis=1), merged)

        def totals(rows: Value) -> Value:
            evens, odds = graph.Gather(rows, even), graph.Gather(rows, odd)
            odds = graph.ScatterND(odds, targets, graph.Gather(evens, merged), reduction="add")
            return graph.Concat(graph.Gather(evens, kept), odds, axis=0)

        sums = totals(graph.Mul(x, self._sizes))
        self._sizes, self._count = totals(self._sizes), self._count - pairs
        return graph.Div(sums, self._sizes)

    def pool(self, x: Value) -> Value:
        """Attention from one learned token, the probe, to all the others.

        As its query is constant, it is folded into the keys' weights, and only each head's mean
        token is turned into a value.
        """
        graph, weights, heads = self._graph, self._weights, self._weights.heads
        probe = weights["head.probe"].ravel()
        matrices = weights["head.attention.in_proj_weight"].reshape(3, heads, -1, len(probe))
        biases = weights["head.attention.in_proj_bias"].reshape(3, heads, -1)
        queries = (matrices[0] @ probe + biases[0]) * math.sqrt(heads / len(probe))
        scores = graph.Gemm(np.einsum("hd,hdw->hw", queries, matrices[1]), x, transB=1)
        means = graph.Unsqueeze(graph.MatMul(self._shares(scores), x), [2])
        values = graph.Reshape(graph.MatMul(matrices[2], means), [1, -1])
        values = graph.Add(values, biases[2].ravel())
        return graph.Gemm(values, *weights.pair("head.attention.out_proj"), transB=1)

    def _shares(self, scores: Value) -> Value:
        """Softmax over the tokens, in which a merged one counts as often as it has patches."""
        graph = self._graph
        if not self._exact:
            scores = graph.Add(scores, graph.Reshape(graph.Log(self._sizes), [-1]))
        return graph.Softmax(scores)

    def _linear(self, x: Value, matrix: Array, bias: Array) -> Value:
        if self._exact:
            return self._graph.Gemm(x, matrix.T, bias)
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / LARGEST_WEIGHT
        integers = np.rint(matrix.T / steps).astype(np.int8)
        return self._graph.DynamicQuantizeMatMul(x, integers, steps, "", bias)
