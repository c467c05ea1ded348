"""Gathers examples into one C++ file, and finds each of them in it again after conversion."""

import re
from collections.abc import Collection, Mapping

from support.comparing import markers

from .tensors import FIXTURES

owners, without = markers.owners, markers.without

TENSORS = dict.fromkeys(FIXTURES, "tensor")


def names_in(code: str, scope: Collection[str] = FIXTURES) -> list[str]:
    words = set(re.findall(r"\w+", code))
    return [name for name in scope if name in words]


def write_source(
    examples: Mapping[int, str],
    *,
    at_file_scope: Collection[int] = (),
    scope: Mapping[str, str] = TENSORS,
) -> str:
    """`scope` maps each name that an example may use to the member of Inputs that reads it."""
    includes = ["#include <torch/extension.h>"]
    includes += [f"#include <{header}>" for header in markers.STANDARD_HEADERS]
    functions, declarations = [], []
    for number, code in examples.items():
        if number in at_file_scope:
            declarations.append(f"// example {number}\n{code}\n")
            continue
        while include := markers.LEADING_INCLUDE.match(code):
            includes.append(include[1])
            code = code[include.end() :]
        functions.append(f"// example {number}\n{_function(number, code, scope)}")
    head = "\n".join([*dict.fromkeys(includes), "#include <example.h>\n"])
    return "\n".join([head, *functions, *declarations])


def _function(number: int, code: str, scope: Mapping[str, str]) -> str:
    lines = [f"EXAMPLE({number}) {{"]
    lines += [f'  auto {name} = inputs.{scope[name]}("{name}");' for name in names_in(code, scope)]
    value = f"[&] {code}()" if code.startswith("{") else code
    return "\n".join([*lines, f"  return example::observe({value});", "}\n"])


def text_of(source: str, number: int) -> str:
    lines = source.split("\n")
    own = [lines[line - 1] for line, owner in owners(source).items() if owner == number]
    return "\n".join(line for line in own if "= inputs." not in line).strip()
