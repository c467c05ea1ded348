"""What no rule covers is left to PaConvert, and is never more than a caveat."""

import functools

import pytest

from support.engine import adapter_of

questions = adapter_of("paddle").questions


def codes(result):
    return [each.code for each in result.result.findings if each.status != "converted"]


def test_comments_and_autograd_classes_survive(convert_text):
    source = """import torch
import my_extension  # compiled


class Op(torch.autograd.Function):  # The class that a custom-op pass would delete.
    @staticmethod
    def forward(ctx, x):
        return my_extension.forward(torch.asarray(x,   # first
                                                  copy = 0x1))
"""
    expected = source.replace("torch.asarray", "paddle.asarray").replace(
        "torch.autograd", "_autograd"
    )
    imports = "import paddle\nfrom opferry_runtime import autograd as _autograd"
    result = convert_text(source)
    assert (result.text, codes(result)) == (expected.replace("import torch", imports), ["unproved"])


def test_arguments_stay_as_written_in_a_new_call(convert_text):
    result = convert_text("import torch\ntorch.vander(f( 0x1 ).add(1), N=3)\n")
    assert result.text.endswith("paddle.vander(x=_maths.add(f( 0x1 ), 1), n=3)\n")
    assert list(result.result.changed) == ["module.py"]


@pytest.mark.parametrize("call", ["torch._foreach_abs(xs)", "torch.linalg.tensorinv(a)"])
def test_an_answer_that_needs_a_helper_is_not_written(convert_text, call):
    result = convert_text(f"import torch\n{call}\n")
    assert (codes(result), list(result.result.changed)) == (["no-rule"], ["module.py"])


def test_without_paconvert_the_rest_is_reported(convert_text, monkeypatch):
    monkeypatch.setattr(questions, "is_installed", lambda: False)
    result = convert_text("import torch\ntorch.vander(torch.pi)\n")
    assert result.text == "import torch\nimport paddle\ntorch.vander(paddle.pi)\n"
    assert result.apis("unsupported") == ["torch.vander"]
    assert result.result.provisional


def test_every_name_that_paconvert_only_renames_is_in_paddle_or_has_a_rule(rule_table):
    import paddle

    members, missing = ("torch.Tensor.", "torch.nn.Module.", "torch.optim.Optimizer."), []
    names = (each for each in questions.known_names() if each.startswith("torch."))
    for api in (
        each for each in names if not (each.startswith(members) or rule_table.for_name(each))
    ):
        answer = questions.ask(api) or ""
        if questions.is_dotted(answer) and answer.startswith("paddle."):
            path = answer.split(".")[1:]
            if functools.reduce(lambda owner, name: getattr(owner, name, ...), path, paddle) is ...:
                missing.append(api)
    assert missing == []
