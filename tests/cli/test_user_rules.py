"""Rules from --rules, and the `rules` command."""

from support import run_opferry
from support.samples import INCLUDE

RULES = """
version: 1
rules:
  - id: my.size.last
    method: at::Tensor::size
    params: [dim]
    when: {dim: "= -1"}
    ignore: [dim]
    to: $self.shape().back()
  - id: my.fft
    function: at::fft_fft
    params: [input, n, dim, norm]
    when: {n: omitted, norm: omitted}
    defaults: {dim: "-1"}
    to: my::fft($input, $dim)
    include: my/fft.h
    caveat: is not normalised
  - id: my.fill.float
    method: at::Tensor::fill_
    params: [value]
    when: {value: floating}
    to: Fill{$self, $value * 2}
  - id: my.dim
    method: at::Tensor::dim
    to: $self.dims().size() + 0
  - id: my.numel
    method: at::Tensor::numel
    unsupported: not here
    hint: "ends */ no comment\\nand no line"
  - id: my.stride
    method: at::Tensor::stride
    params: [dim]
    ignore: [dim]
    to: unit($self)
"""
USES = {
    "p->size(-1);": "p->shape().back();",
    "x.size(0);": "opferry::size(x, 0);",
    "at::fft_fft(x);": "my::fft(x, -1);",
    "x.fill_(1.5 + i);": "(Fill{x, (1.5 + i) * 2});",
    "x.fill_(1);": "opferry::fill_(x, 1);",
    "i = 2 * x.dim();": "i = 2 * (x.dims().size() + 0);",
    "x.stride(x.size(0));": "unit(x);",
    "x.numel();": (
        "/* opferry: unsupported at::Tensor::numel; ends * / no comment and no line */ x.numel();"
    ),
}


def test_user_rules_add_and_override(converted, tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)
    body = "\n".join([*USES, "x.stride(i++);", "at::fft_fft(x, 8);"])
    source = f"{INCLUDE}void f(at::Tensor x, at::Tensor* p, int i) {{\n{body}\n}}\n"
    result = converted({"a.cpp": source}, "--rules", tmp_path / "rules.yaml", status=1)

    lines = (result.output / "a.cpp").read_text().splitlines()
    assert lines[:2] == ['#include "opferry/tensor.h"', '#include "my/fft.h"']
    assert lines[3:-3] == list(USES.values())
    assert [f["code"] for f in result.findings("unsupported")] == [
        "unsupported-api",
        "side-effect",
        "unsupported-api",  # No overload of the user's fits, so the built-in row applies.
    ]
    assert [f["message"] for f in result.findings("caveat")] == ["is not normalised"]


def test_a_new_rule_converts_a_marked_use_and_drops_its_marker(project, tmp_path):
    source = project({"a.cpp": INCLUDE + "int n = at::get_num_interop_threads();\n"})
    run_opferry("convert", source, "--in-place", status=1)
    rules = tmp_path / "rules.yaml"
    rules.write_text("- {id: a, function: at::get_num_interop_threads, to: '1'}\n")
    run_opferry("convert", source, "--in-place", "--rules", rules)
    assert (source / "a.cpp").read_text().endswith("\nint n = 1;\n")


def test_a_rule_replaces_the_one_with_its_id(tmp_path):
    built_in = run_opferry("rules", "explain", "torch::Tensor::size").stdout
    name = built_in.split("id: ")[1].split()[0]
    rules = tmp_path / "rules.yaml"
    rules.write_text(f"- {{id: {name}, method: at::Tensor::size, keep: true}}\n")

    overridden = run_opferry("rules", "explain", "Tensor::size", "--rules", rules).stdout
    assert overridden.startswith(f"# {rules}:1\n")
    assert overridden.count(f"id: {name}") == 1
    assert "opferry::" in built_in


def test_list_check_and_an_unknown_api(tmp_path):
    rows = [line.split() for line in run_opferry("rules", "list").stdout.splitlines()]
    assert ["at::Tensor::size", "converted"] in [row[:2] for row in rows]
    (tmp_path / "rules.yaml").write_text(RULES)
    assert "6 valid rules" in run_opferry("rules", "check", tmp_path / "rules.yaml").stdout
    assert (
        "No rule names 'at::nothing'"
        in run_opferry("rules", "explain", "at::nothing", status=1).stdout
    )
