"""Numbering the nodes of a sampled subgraph on a GPU, as paddle.geometric.reindex_graph does."""

from __future__ import annotations

from typing import Any

from . import _bindings


def graph_reindex(x: Any, neighbors: Any, count: Any, *, padded: bool = False) -> tuple[Any, ...]:
    """Each edge's source and destination among the nodes, and the nodes.

    `x` has the distinct centres, and the int32 `count` how many of `neighbors` belong to each, for
    one type of edge after another. The nodes are `x`, then the rest in order of first appearance.

    With `padded`, a CUDA graph can capture it. The nodes then end in -1s, and a fourth result is
    their number: or -1 for a repeated centre, or -2 for counts that do not fit.
    """
    module = _bindings.module("opferry/bindings/graph_reindex.cpp")
    function = module.graph_reindex_padded if padded else module.graph_reindex
    return tuple(function(x, neighbors, count))
