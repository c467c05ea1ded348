"""Importing the operators that PyTorch has no call for brings them into the converted project."""

from opferry_runtime import collectives, graph_reindex, llm_int8_linear, unique

__all__ = ["collectives", "graph_reindex", "llm_int8_linear", "unique"]
