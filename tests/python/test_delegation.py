"""What is left to PaConvert."""

import functools

import pytest

from python.examples import try_snippets
from support.engine import adapter_of

questions = adapter_of("paddle").questions


def test_comments_and_autograd_classes_survive(convert_text):
    source = """import torch
import my_extension  # compiled


class Op(torch.autograd.Function):  # The class that a custom-op pass would delete.
    @staticmethod
    def forward(ctx, x):
        return my_extension.forward(torch.cat([x,   # first
                                               x], dim = 0x1))
"""
    expected = source.replace("torch.cat", "paddle.cat").replace("torch.autograd", "_autograd")
    imports = "import paddle\nfrom opferry_runtime import autograd as _autograd"
    assert convert_text(source).text == expected.replace("import torch", imports)


def test_arguments_stay_as_written_in_a_new_call(convert_text):
    result = convert_text("import torch\ntorch.fliplr(f( 0x1 ).add(1))\n")
    assert result.text.endswith("paddle.flip(x=_maths.add(f( 0x1 ), 1), axis=1)\n")
    assert list(result.result.changed) == ["module.py"]


def test_a_dropped_argument_is_a_caveat(convert_text):
    result = convert_text("import torch\ntorch.bernoulli(p, generator=g)\n")
    assert [each.message for each in result.result.findings if each.status == "caveat"] == [
        "PaConvert leaves out generator"
    ]


@pytest.mark.parametrize(
    ("source", "apis"),
    [
        ("F.avg_pool2d(x, 2), F.adaptive_max_pool1d(x, 2), nn.Linear(1, 2, device=d)", []),
        ("F.avg_pool2d(x, 2, divisor_override=n)", ["torch.nn.functional.avg_pool2d"]),
        ("F.adaptive_max_pool1d(x, 2, True)", ["torch.nn.functional.adaptive_max_pool1d"]),
        ("nn.ReLU(), nn.Conv1d(1, 2, 3), nn.Linear(1, 2)", ["torch.nn.Conv1d"]),
    ],
)
def test_forms_on_which_paddle_differs_are_caveats(convert_text, source, apis):
    imports = "from torch import nn\nimport torch.nn.functional as F\n"
    assert convert_text(imports + source).apis("caveat") == apis


def test_without_paconvert_the_rest_is_reported(convert_text, monkeypatch):
    monkeypatch.setattr(questions, "load", lambda: False)
    result = convert_text("import torch\ntorch.cat(torch.ones_like(x))\n")
    assert result.text == "import torch\nimport paddle\ntorch.cat(paddle.ones_like(x))\n"
    assert result.apis("unsupported") == ["torch.cat"]
    assert result.result.provisional


COUNTED = "seen = []\ndef once(value):\n    seen.append(len(seen))\n    return value\n"
SNIPPETS = [
    f"{COUNTED}torch.addmv(once(x[:, 0]), once(a), once(v), beta=once(2)), seen",
    f"{COUNTED}torch.var_mean(once(a), 1), torch.aminmax(once(x), dim=once(0)), seen",
    f"{COUNTED}torch.logspace(0, 1, once(3), requires_grad=once(False)), seen",
    "[torch.logaddexp2(t, y) for t in (x, a)], f'{torch.fliplr(x).shape[0]}'",
    "torch.fliplr(a if x.ndim else b), torch.fliplr(z := a), -torch.negative(x + y)[0]",
    "a.erfc(), x.narrow_copy(1, 1, 2), x.numpy().take([1]).tolist(), x.take(idx)",
    "import torch.nn.functional as F\nF.pad(a, (1, 0)), F.softmax(a, dim=1), F.linear(a, b)",
    "from torch import cat as join, stack\njoin([a, b], dim=1), stack((a, b))",
]


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return dict(zip(SNIPPETS, try_snippets(SNIPPETS, tmp_path_factory.mktemp("rest")), strict=True))


@pytest.mark.parametrize("snippet", SNIPPETS)
def test_results_and_evaluation_counts_are_pytorchs(trials, snippet):
    assert trials[snippet].returns, trials[snippet].original
    trials[snippet].assert_same()


def test_every_function_that_paconvert_only_renames_is_in_paddle_or_has_a_rule(rule_table):
    assert questions.load()
    import paddle
    from paconvert.global_var import GlobalManager

    members = (
        "torch.Tensor.",
        "torch.nn.Module.",
        "torch.optim.Optimizer.",
        "torch.distributions.",
    )
    missing = []
    for api in GlobalManager.API_MAPPING:
        if (
            api.startswith("torch.")
            and not api.startswith(members)
            and not rule_table.for_name(api)
        ):
            answer = questions.ask(api)
            if answer and answer.is_expression and answer.result.startswith("paddle."):
                path = answer.result.split(".")[1:]
                if (
                    functools.reduce(lambda owner, name: getattr(owner, name, ...), path, paddle)
                    is ...
                ):
                    missing.append(api)
    assert missing == []
