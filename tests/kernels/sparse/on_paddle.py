"""Run beside the converted vendor_calls/, on a Paddle with no GPU.

The operators check their arguments first, so a call that gets as far as asking for a GPU has passed
each of them to its place.
"""

import model
import paddle
import pytest
from opferry_runtime import _attention_gradient, cudnn_dsa

REACHES_THE_KERNEL = pytest.raises(NotImplementedError, match="needs tensors on a GPU")


def zeros(*shape, dtype="float16"):
    return paddle.zeros(shape, dtype)


def ids(*shape):
    return zeros(*shape, dtype="int32")


def floats(*shape):
    return zeros(*shape, dtype="float32")


ATTENTION = {
    "q": zeros(3, 8, 576),
    "kv": zeros(5, 1, 576),
    "indices": ids(3, 1, 4),
    "sink": floats(8),
    "lengths": ids(3),
}
BACKWARD = ATTENTION["q"], zeros(5, 576), zeros(3, 8, 512), floats(3, 8), floats(8), ids(3, 4)
PACKED = {
    "q": zeros(6, 8, 128),
    "k": zeros(4, 1, 128),
    "w": floats(6, 8),
    "indices": ids(6, 1, 5),
    "target": floats(6, 1, 5),
    "cu_seqlens_q": ids(3),
    "cu_seqlens_k": ids(3),
    "cmp_residual_k": ids(2),
}


def test_good_calls_reach_the_kernels():
    with REACHES_THE_KERNEL:
        model.attend(**ATTENTION)
    with REACHES_THE_KERNEL:
        model.attend_backward(*BACKWARD, softmax_scale=0.1, topk_length=ids(3))
    with REACHES_THE_KERNEL:
        model.train_indexer(**PACKED)
    batches = [each.reshape([2, -1, *each.shape[1:]]) for each in list(PACKED.values())[:5]]
    with REACHES_THE_KERNEL:
        model.train_indexer(*batches, layout_q="BSND", layout_k="BSND", seqused_k=ids(2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": zeros(1, 3, 8, 576)}, r"expected q as \[T, H, D\]"),
        ({"kv": zeros(5, 2, 576)}, r"expected kv as \[5, 1, 576\]"),
        ({"kv": floats(5, 576)}, "expected kv as .* of Half, but got .* of Float"),
        ({"indices": ids(3, 4).astype("int64")}, "expected indices as .* of Int"),
        ({"sink": floats(7)}, r"expected sink as \[8\]"),
        ({"lengths": ids(4)}, r"expected topk_length as \[3\]"),
    ],
)
def test_attention_names_a_bad_argument(change, message):
    with pytest.raises(ValueError, match=message):
        model.attend(**{**ATTENTION, **change})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q": zeros(6, 8, 64)}, r"expected q as \[6, 8, 128\]"),
        ({"q": zeros(6)}, "q has too few axes"),
        ({"target": floats(6, 1, 4)}, r"expected the target as \[6, 1, 5\]"),
        ({"cu_seqlens_k": ids(4)}, "q has 2 sequences, but k has 3"),
        ({"cu_seqlens_q": ids(0)}, "cu_seqlens_q is empty"),
        ({"cu_seqlens_q": None}, 'cu_seqlens_q goes with the layout "TND"'),
        ({"seqused_q": ids(3)}, r"expected seqused_q as \[2\]"),
        ({"layout_k": "SBND"}, 'must be "TND" or "BSND"'),
        ({"mask_mode": 4}, r"must be 0 \(none\) or 3"),
    ],
)
def test_the_indexer_names_a_bad_argument(change, message):
    with pytest.raises(ValueError, match=message):
        model.train_indexer(**{**PACKED, **change})


def test_cudnns_stream_is_refused_and_its_buffers_are_filled():
    with pytest.raises(NotImplementedError, match="current stream"):
        model.attend_backward(*BACKWARD, stream=1)
    buffer = floats(2, 3)
    assert cudnn_dsa._into(buffer, paddle.ones([2, 3])) is buffer
    assert buffer.sum().item() == 6
    with pytest.raises(ValueError, match="buffer"):
        cudnn_dsa._into(buffer, paddle.ones([3]))


def formula(q, kv, indices, scale, sink, topk_length):
    """Attention in Paddle's own operators, which stands where the kernels would."""
    keys = kv[indices]
    logits = q @ keys.transpose([0, 2, 1]) * scale
    logits = logits.masked_fill(paddle.arange(4) >= topk_length[:, None, None], -1e30)
    lse = logits.logsumexp(-1)
    total = lse if sink is None else paddle.logaddexp(lse, sink)
    return (logits - total[..., None]).exp() @ keys, lse, logits.max(-1)


@pytest.mark.parametrize("trained", [(0, 1, 4), (1,), (0, 1)])
def test_autograd_takes_each_gradient_to_its_input(trained):
    q, kv, sink = (paddle.randn(shape, "float64") for shape in ([3, 2, 6], [5, 6], [2]))
    lengths = paddle.to_tensor([4, 2, 3])
    inputs = [
        q,
        kv,
        paddle.randint(5, shape=[3, 4]),
        0.3,
        None if trained == (0, 1) else sink,
        lengths,
    ]
    dout = paddle.randn([3, 2, 6], "float64")
    leaves = {i: inputs[i].detach() for i in (0, 1, 4) if inputs[i] is not None}
    for position, leaf in leaves.items():
        leaf.stop_gradient = False
        inputs[position].stop_gradient = position not in trained
    expected = formula(*(leaves.get(i, each) for i, each in enumerate(inputs)))
    gradients = dict(zip(leaves, paddle.grad(expected[0], [*leaves.values()], dout), strict=True))

    def backward(*given, **saved):
        assert all(a is b or paddle.equal_all(a, b) for a, b in zip(given, inputs, strict=True))
        for name, value in zip(("out", "lse", "dout"), (*expected[:2], dout), strict=True):
            assert paddle.allclose(saved[name], value), name
        return gradients[0], gradients[1], gradients.get(4)

    out, lse = _attention_gradient.apply(formula, backward, *inputs)
    assert lse.stop_gradient
    (out * dout).sum().backward()
    for position in leaves:
        found = inputs[position].grad
        assert (
            paddle.equal_all(found, gradients[position]) if position in trained else found is None
        )
