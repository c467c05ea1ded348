"""Gathers examples into one C++ file, and finds each of them in it again after conversion."""

import re
from collections.abc import Collection, Mapping

from .tensors import FIXTURES

_MARKER = re.compile(r"// example (\d+)$")
_LEADING_INCLUDE = re.compile(r"\s*(#include <[^>]+>)\s*")
_STANDARD_HEADERS = ("cmath", "limits", "sstream", "string", "tuple", "type_traits", "vector")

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
    includes += [f"#include <{header}>" for header in _STANDARD_HEADERS]
    functions, declarations = [], []
    for number, code in examples.items():
        if number in at_file_scope:
            declarations.append(f"// example {number}\n{code}\n")
            continue
        while include := _LEADING_INCLUDE.match(code):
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


def owners(source: str) -> dict[int, int]:
    """Maps line numbers to the examples that the lines belong to."""
    by_line, current = {}, None
    for line_number, line in enumerate(source.split("\n"), start=1):
        if marker := _MARKER.match(line):
            current = int(marker[1])
        if current is not None:
            by_line[line_number] = current
    return by_line


def without(source: str, numbers: Collection[int]) -> str:
    """Blanks the lines of these examples."""
    owner = owners(source)
    lines = enumerate(source.split("\n"), start=1)
    return "\n".join("" if owner.get(number) in numbers else line for number, line in lines)


def text_of(source: str, number: int) -> str:
    lines = source.split("\n")
    own = [lines[line - 1] for line, owner in owners(source).items() if owner == number]
    return "\n".join(line for line in own if "= inputs." not in line).strip()
