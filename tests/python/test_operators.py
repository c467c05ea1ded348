"""Which operators and subscripts are edited. No edit depends on what a variable is called."""

import pytest

HEAD = "import math\nimport torch\nfrom torch import nn\n"


def converted(convert_text, body):
    function = "def f(p, q, n: int):\n" + "".join(f"    {line}\n" for line in body.split("\n"))
    text = convert_text(HEAD + function).text
    return "\n".join(line[4:] for line in text.partition("n: int):\n")[2].splitlines())


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("p * q", "_promoting.mul(p, q)"),
        ("(p + q) * p.a", "_promoting.mul(_promoting.add(p, q), p.a)"),
        ("-(p <= q) @ q", "_promoting.matmul(-(_promoting.le(p, q)), q)"),
        ("p**-q", "_promoting.pow(p, -q)"),
        ("p // 2, 1 & p", "_promoting.floordiv(p, 2), _promoting.and_(1, p)"),
        ("(p -  # why\n q).sum()", "_sums.sum(_promoting.sub(p,  # why\n q))"),
        ("p[q], p[:, [0]]", "_subscripts.items(p)[q], _subscripts.items(p)[:, [0]]"),
        ("p[q] = 1", "_inplace.items(p)[q] = 1"),
        ("p[q].zero_()", "_inplace.zero_(_subscripts.items(_inplace.base(p))[q])"),
        ("p[g()] += q", "_inplace.updating(p)[g()] += q"),
        ("p.grad -= q", "_inplace.updating(p).grad -= q"),
        ("p.grad = q.data", "_gradients.assigned(p).grad = _gradients.data(q)"),
        ("float(p), {p.shape}", "float(_attributes.number(p)), {_attributes.shape(p)}"),
    ],
)
def test_what_may_be_tensors_is_edited(convert_text, before, after):
    assert converted(convert_text, before) == after


@pytest.mark.parametrize(
    "body",
    [
        "p * 2 + n, p / math.sqrt(q), 'a' + p + q, [p] * q, f'{p}' % q",
        "rows, columns = p.shape\nq * rows - columns // 2, q[rows], q[len(p) - 1, None, 1:]",
        "[p[i] + i for i in range(p * q)], [q[i] for i, _ in enumerate(p)], p['key']",
        "if p == q or p % 2:\n    nn.Linear(p * q, p // q), p.reshape(p * q), p[p + q :]",
        "layers = nn.ModuleList()\nlayers[p].to, q[p](1), list[int], int(n), float(len(p))",
        "p.shape[1:] == q.shape, len(p.shape), q.reshape(p.shape[:1] + (-1,))",
        "p.log(1, 'too many for a tensor')",
    ],
)
def test_the_rest_stays(convert_text, body):
    assert converted(convert_text, body) == body


def test_a_chain_too_long_for_brackets_is_reported(convert_text):
    result = convert_text(f"import torch\nx = {' + '.join(['p', 'q'] * 150)}\n").result
    assert [each.code for each in result.findings if each.status != "converted"] == ["unproved"]


def test_a_file_of_helpers_that_imports_nothing_is_known_by_its_calls(convert_text):
    assert "_subscripts.items(p)[:, q]" in convert_text("p[:, q].unsqueeze(0)\n").text
    assert "_promoting.mul(p, q)" in convert_text("p * q\np.sum(dim=1)\n").text
    assert convert_text("p[:, q].sum(axis=1) * q\n").result.changed == {}


def test_deepcopy_is_converted_only_beside_pytorch(convert_text):
    source = "import copy\ncopy.deepcopy(p)\n"
    assert convert_text(source).text == source
    assert "_gradients.deepcopy(p)" in convert_text(f"import torch\n{source}").text


def test_a_size_is_converted_and_is_still_a_number(convert_text):
    text = convert_text(
        "import torch\ndef f(p, q):\n    return q[p.size(0) - 1] * p.size(1)\n"
    ).text
    assert "q[_attributes.size(p, 0) - 1] * _attributes.size(p, 1)" in text
