"""Seeded subscripts and operators, which `op_db` hardly has: every kind of index and of operand."""

import functools
import itertools
import random
from collections.abc import Iterator

from conformance.cases import Case, Groups

_CASES = 400  # Of each kind of subscript.
_VIEWS = ("{}", "{}.transpose(0, 2)", "{}[1:, :, ::2]", "{}.permute(1, 2, 0)[:, 1:]")
_DTYPES = ("bool", "uint8", "int8", "int32", "int64", "float16", "bfloat16", "float32", "float64")
_OPERATORS = ("+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", ">=", "&", "|", "^")


def _index(case: Case, sizes: list[int], draw: random.Random) -> str:
    import torch

    parts, length = [], draw.randint(1, 2)
    while sizes and draw.random() < 0.85:
        size = sizes[0]
        # No place comes twice, as PyTorch leaves open which of two values is written.
        places = [each - size * draw.randint(0, 1) for each in draw.sample(range(size), length)]
        kinds = ["integer", "slice", "all", "none", "list", "tensor", "column", "mask", "0-d"]
        match draw.choice([*kinds, "ellipsis"]):
            case "none":
                parts.append("None")
                continue
            case "ellipsis" if "..." not in parts:
                parts.append("...")
                sizes = sizes[draw.randint(0, len(sizes)) :]
                continue
            case "integer":
                parts.append(str(places[0]))
            case "slice":
                start, stop = (draw.choice(["", draw.randint(-size, size + 1)]) for _ in range(2))
                parts.append(f"{start}:{stop}:{draw.randint(1, 2)}")
            case "list":
                parts.append(str(places))
            case "tensor" | "column" | "0-d" as kind:
                index = torch.tensor(places, dtype=draw.choice([torch.int64, torch.int32]))
                parts.append(
                    case.spell({"tensor": index, "column": index[:, None], "0-d": index[0]}[kind])
                )
            case "mask":
                width = draw.randint(1, len(sizes))
                parts.append(case.spell(torch.rand(sizes[:width]) < 0.6))
                sizes = sizes[width - 1 :]
            case _:
                parts.append(":")
        sizes = sizes[1:]
    return ", ".join(parts) or "..."


def _subscripts(form: str) -> Iterator[Case]:
    import torch

    draw = random.Random(form)
    for _ in range(_CASES):
        case, has_gradient = Case(form, ""), draw.random() < 0.5
        dtype = torch.float32 if has_gradient else getattr(torch, draw.choice(_DTYPES[1:]))
        whole = (torch.rand(3, 4, 5) * 20).to(dtype)
        view = draw.choice(_VIEWS).format("x")
        start = f"x = {case.spell(whole.requires_grad_(has_gradient))}.clone()\n"
        target = f"{view}[{_index(case, list(eval(view, {'x': whole}).shape), draw)}]"
        if form == "read":
            case.code = start + target
        else:
            row = f"{case.spell(torch.ones([]).requires_grad_(has_gradient).to(dtype))} * 3"
            value = draw.choice(["7", row, f"({target}).flip(-1) if ({target}).ndim else 1"])
            case.code = f"{start}{target} {'=' if form == 'write' else '+='} {value}\nx"
        yield case


def _operators(symbol: str) -> Iterator[Case]:
    import torch

    def operand(case: Case, dtype: str, values: object) -> str:
        return case.spell(torch.tensor(values).to(getattr(torch, dtype)))

    for left, right in itertools.product(_DTYPES, repeat=2):
        for values in ([2, 1, 3], 2):
            case = Case("operators", "")
            case.code = f"{operand(case, left, [5, 4, 1])} {symbol} {operand(case, right, values)}"
            yield case
    for dtype, number in itertools.product(_DTYPES, ("2", "0.5")):
        for text in ("{tensor} {symbol} {number}", "{number} {symbol} {tensor}"):
            case = Case("with numbers", "")
            case.code = text.format(
                tensor=operand(case, dtype, [5, 4, 1]), symbol=symbol, number=number
            )
            yield case


def groups() -> Groups:
    return {
        **{form: functools.partial(_subscripts, form) for form in ("read", "write", "update")},
        **{
            f"operator{n}": functools.partial(_operators, each) for n, each in enumerate(_OPERATORS)
        },
    }
