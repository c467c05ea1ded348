"""Where the runtime cannot do as PyTorch does, it says so."""

import pytest

from python.examples import try_snippets

TWICE = """class Twice(torch.autograd.Function):
    forward = staticmethod(lambda ctx, p: p * 2)
    backward = staticmethod(lambda ctx, g: g * 2)
"""
REFUSALS = {
    "custom function twice": f"{TWICE}loss = Twice.apply(a).sum()\n"
    "loss.backward(retain_graph=True)\nloss.backward()",
    "only grad() can create a graph": "(a * a).sum().backward(create_graph=True)",
    "whose base is not known": "def scale(view):\n    view.mul_(2)\nscale((a * 1)[0])",
    "cannot do check_backward_ad": "torch.autograd.gradcheck(\n"
    "    abs, ad, check_forward_ad=True, check_backward_ad=False, check_batched_grad=False\n)",
    "capturable=True is not": "torch.optim.Adam([a], **{'capturable': True})",
}
# What a saved output refers to must not keep its own graph alive.
RELEASED = """import weakref
contexts = []
class Exp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, p):
        contexts.append(weakref.ref(ctx))
        result = p.exp()
        ctx.save_for_backward(result)
        return result
result = Exp.apply(a)
is_held = contexts[0]() is not None
del result
is_held, contexts[0]() is None"""


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    snippets = [*REFUSALS.values(), RELEASED]
    return dict(
        zip(snippets, try_snippets(snippets, tmp_path_factory.mktemp("limits")), strict=True)
    )


@pytest.mark.parametrize("message", REFUSALS)
def test_refusal(trials, message):
    trial = trials[REFUSALS[message]]
    assert trial.returns
    assert message in trial.result["raised"]


def test_a_graph_is_freed_without_a_backward_pass(trials):
    assert trials[RELEASED].result["value"] == (True, True)
