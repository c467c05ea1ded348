"""The seam for the gradient of sparse attention."""

from collections.abc import Callable
from typing import Any

def apply(
    forward: Callable[..., Any], backward: Callable[..., Any], *inputs: Any
) -> tuple[Any, Any]:
    """The first two results of `forward(*inputs)`: `out`, and `lse`, which has no gradient.

    The inputs are q, kv, indices, scale, sink and topk_length. With autograd, the gradients of q,
    kv and sink are `backward(*inputs, out=out, lse=lse, dout=dout)`.
    """
