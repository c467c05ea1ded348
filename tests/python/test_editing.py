"""The text that our own rules write."""

import pytest

from opferry.driver.python_file import Circumstances
from opferry.driver.requests import engine_for
from opferry.engine.target import Template
from opferry.text.findings import converted
from support.engine import request_for, write_files

MATHS = "from opferry_runtime import maths as _maths\n"
INPLACE = "from opferry_runtime import inplace as _inplace\n"
CUDA = "from opferry_runtime import cuda as _cuda\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import torch\n", "import paddle\n"),
        ("import torch\ndel torch\n", "import paddle as torch\ndel torch\n"),
        (
            "import os, torch as t  # why\nt.is_tensor\n",
            "import os\nimport paddle  # why\npaddle.is_tensor\n",
        ),
        ("from torch import nn\nnn.Module\n", "from opferry_runtime import nn\nnn.Module\n"),
        ("import torch.nn.functional as F  # unused\n", "# unused\n"),
        ("from torch import cuda\ncuda.Stream()\n", f"{CUDA}_cuda.Stream()\n"),
        (
            "from torch.autograd import (\n    Function,  # passed on\n)\n",
            "from opferry_runtime.autograd import (\n    Function,  # passed on\n)\n",
        ),
        (
            "from torch.jit import script\n",
            "from opferry_runtime.eager import unchanged as script\n",
        ),
        (
            "import torch\ntorch.ops.a.b = torch.ops.a.c(1)\n",
            "from opferry_runtime.ops import ops as _ops\n_ops.a.b = _ops.a.c(1)\n",
        ),
        (
            "def f():\n    import torch\n    return torch.is_tensor(1)\n",
            "def f():\n    import paddle\n    return paddle.is_tensor(1)\n",
        ),
        (
            "def f():\n    global torch\n    import torch\ndef g():\n    torch.is_tensor\n",
            "import paddle\ndef f():\n    global torch\n    pass\ndef g():\n    paddle.is_tensor\n",
        ),
        (
            "try:\n    import torch\nexcept ImportError:\n    torch = None\n"
            "x = torch and torch.pi\n",
            "try:\n    import paddle as torch, paddle\nexcept ImportError:\n    torch = None\n"
            "x = torch and paddle.pi\n",
        ),
        (
            "import torch\n_cuda = paddle = 1\ntorch.cuda.Event, torch.pi\n",
            "import paddle as paddle_\nfrom opferry_runtime import cuda as _cuda_\n"
            "_cuda = paddle = 1\n_cuda_.Event, paddle_.pi\n",
        ),
        (
            "import torch\ndef f(torch): return torch.cuda.Event\n",
            "import paddle\ndef f(torch): return torch.cuda.Event\n",
        ),
        (
            "import torch\ndef f(x: 'list[torch.Tensor]'): 'torch.Tensor'\n",
            "import paddle\ndef f(x: 'list[paddle.Tensor]'): 'torch.Tensor'\n",
        ),
        (
            '"""Doc."""\nfrom __future__ import annotations\nx.add_(1)\n',
            f'"""Doc."""\nfrom __future__ import annotations\n{INPLACE}_inplace.add_(x, 1)\n',
        ),
    ],
)
def test_imports(convert_text, before, after):
    assert convert_text(before).text == after


def test_a_package_gets_names_that_its_submodules_cannot_take(convert_text):
    text = convert_text("import torch\ntorch.cuda.Event\n", "pkg/__init__.py").text
    assert text == "from opferry_runtime import cuda as _opferry_cuda\n_opferry_cuda.Event\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x.add(1).mul(y.sub(2))", "_maths.mul(_maths.add(x, 1), _maths.sub(y, 2))"),
        (
            "(x  # one\n .add(1)  # two\n .mul(\n 2))",
            "(_maths.mul(_maths.add(x,  # one\n 1),  # two\n \n 2))",
        ),
        ("x \\\n  .add(*a, **k)", "_maths.add(x, \\\n  *a, **k)"),
        ("(a or b).add(1)", "_maths.add(a or b, 1)"),
        (
            "f'{x.add(1):>4} é'.format(x.eq('é'))",
            "f'{_maths.add(x, 1):>4} é'.format(_maths.eq(x, 'é'))",
        ),
    ],
)
def test_methods_keep_their_arguments_and_comments(convert_text, before, after):
    text = convert_text(f"import torch\n{before}\n").text
    assert text == f"import paddle\n{MATHS}{after}\n"


@pytest.mark.parametrize(
    "statement",
    [
        "np.max(x), np.zeros(3).max(), os.path.split(p), math.pow(2, 3)",
        "name.split('.'), line.split(), 'a b'.split(sep), seen.add(y for y in x)",
        "items.sort(key=len)",
        "seen = set(); seen.add(1)",
        "total = 0; total += x",
        "text += 'more'; items += [1]",
        "table['a']['b'] = 1",
        "x.stride(0), x.shape[1] * mask, 2 * mask",
        "def f(n: int, s: str):\n    n += 1\n    return s.split(n)",
        "class A(B):\n    def to(self, d):\n"
        "        self.n = 0\n        self.n += 1\n        super().to(d)",
        "@triton.jit\ndef kernel(x):\n    x += x.to(tl.float32).max(0)",
    ],
)
def test_what_is_evidently_no_tensor_is_left_alone(convert_text, statement):
    rest = f"import math, os, numpy as np\n{statement}\n"
    assert convert_text(f"import torch\n{rest}").text == f"import paddle\n{rest}"


def test_operators_and_views(convert_text):
    source = "import torch\nself.w -= (2 *\n  g)\nrow = out[0]\nrow += x\n"
    source += "out[1][2] = 3\ndel x.grad, y\n"
    assert convert_text(source).text.splitlines()[-6:] == [
        "self.w = _inplace.isub(self.w, (2 *",
        "  g))",
        "row = _inplace.base(out)[0]",
        "row = _inplace.iadd(row, x)",
        "_inplace.items(_inplace.base(out)[1])[2] = 3",
        "del _autograd.deletable(x).grad, y",
    ]


def test_a_file_without_pytorch_loses_only_what_is_surely_pytorchs(convert_text):
    assert convert_text("x.max(0); x += y; x.copy_(y)\n").text == (
        f"{INPLACE}x.max(0); x += y; _inplace.copy_(x, y)\n"
    )


def test_a_merge_into_a_port_is_converted_and_paddles_own_calls_are_not(convert_text):
    port = "import paddle\nx.max(axis=0).add_(y)\n"
    assert convert_text(f"{port}torch.is_tensor(2).add(x)\n").text == (
        f"{MATHS}{port}_maths.add(paddle.is_tensor(2), x)\n"
    )


def test_what_is_unsupported_loses_its_import_and_gets_one_marker(convert_text):
    result = convert_text("import torch\ntorch.jit.trace(f, torch.is_tensor(1))\n")
    assert result.text == (
        "import paddle\nfrom opferry_runtime import unsupported as _unsupported\n"
        "# opferry: unsupported torch.jit.trace; call the code eagerly, or use paddle.jit\n"
        "_unsupported.torch.jit.trace(f, paddle.is_tensor(1))\n"
    )
    assert result.apis("unsupported") == ["torch.jit.trace"]


@pytest.mark.parametrize(
    "source",
    [
        "from torch.nn import *\n",
        "import importlib\nimportlib.import_module('torch.nn')\n",
        "import torch\ntorch.cuda.is_available = f\n",
        "import torch\ntorch.no_such_thing(1)\n",
        "from torch.onnx import symbolic_helper\n",
        "import torch\nx.untyped_storage()\n",
        "if c:\n    from torch import nn\nelse:\n    from other import nn\nnn.Module\n",
    ],
)
def test_nothing_is_passed_over_in_silence(convert_text, source):
    assert len(convert_text(source).apis("unsupported")) == 1


def test_suppression(convert_text):
    source = (
        "import torch\ntorch.is_tensor  # opferry: ignore\n"
        "# opferry: off\nx.add(1)\n# opferry: on\n"
        "# opferry: ignore-next-line\npass\n"
    )
    result = convert_text(source)
    assert (result.text, result.result.findings, result.result.suppressed) == (source, [], 2)
    assert result.result.notes == ["module.py:6: this comment suppresses nothing"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize(
    ("head", "encoding"), [("\ufeff", "utf-8"), ("# coding: latin-1\n", "latin-1")]
)
def test_bytes_outside_the_edits_are_kept(convert_text, newline, head, encoding):
    def saved(text):
        return (head + text).replace("\n", newline).encode(encoding)

    result = convert_text(saved("import torch\nif 'é':\n\t(x  # é\n\t.add(1))"))
    assert result.content == saved(f"import paddle\n{MATHS}if 'é':\n\t(_maths.add(x,  # é\n\t1))")


@pytest.mark.parametrize(
    "content",
    [
        b"import torch\nprint 'old'\n",
        b"import torch\n'\xe9'\n",
        "import torch\n".encode("utf-16"),
    ],
    ids=["python 2", "undeclared encoding", "utf-16"],
)
def test_a_file_that_cannot_be_understood_is_copied_and_reported(convert_text, content):
    result = convert_text(content).result
    assert result.changed == {}
    assert [(each.status, each.code) for each in result.findings] == [("unanalysed", "parse-error")]


@pytest.mark.parametrize(
    "statement",
    [
        "self.seen += 1; self.seen.max()",
        "self.cache = None; self.cache.max()",
        "total = 0; total += x; total.max()",
        "items = [x]; items[0].max()",
        "from .tables import WEIGHTS; WEIGHTS.max()",
    ],
)
def test_what_may_be_a_tensor_is_converted(convert_text, statement):
    assert "_reductions.max(" in convert_text(f"import torch\n{statement}\n").text


class GreedyDelegate:
    """Rewrites a call with its arguments, as no real one does."""

    def __init__(self, script, rules):
        self.script = script

    def call(self, api, call, spell):
        return Template(converted("rewritten"), [(self.script.span(call), f"{spell()}.other()")])


def test_edits_that_collide_are_a_finding_and_the_rest_converts(tmp_path):
    collides = "torch.vander(x.add(1))\n"
    write_files(tmp_path, {"a.py": f"import torch\n{collides}torch.vander(x)\n"})
    engine = engine_for(request_for(tmp_path, ["a.py"]))
    converter = engine.target.converter._replace(start=GreedyDelegate)
    engine.target = engine.target._replace(converter=converter)
    result = engine.convert("a.py", Circumstances()).result
    assert [each.code for each in result.findings if each.line == 2] == ["conflict"]
    assert result.changed["a.py"].decode().startswith("import torch\n")
    assert result.changed["a.py"].decode().endswith(f"\n{collides}paddle.other()\n")
