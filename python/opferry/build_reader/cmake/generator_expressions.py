"""The value of `$<...>` for one language of one target."""

import re
from collections.abc import Callable, Iterator

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.cmake.conditions import comparison
from opferry.build_reader.cmake.variables import is_false, items

_PIECE = re.compile(r"\$<|[>:,]|[^$>:,]+|\$")
_CHARACTERS = {"ANGLE-R": ">", "COMMA": ",", "QUOTE": '"', "SEMICOLON": ";"}
_KEEP = {"1", "BUILD_INTERFACE", "BUILD_LOCAL_INTERFACE", "COMPILE_ONLY", "GENEX_EVAL"}
_DROP = {"0", "INSTALL_INTERFACE", "LINK_ONLY", "TARGET_OBJECTS"}
_COMPILERS = {"C": "GNU", "CXX": "GNU", "CUDA": "NVIDIA"}


def regroup(words: list[str]) -> Iterator[str]:
    """Joins again the parts of an expression that holds a list."""
    pending: list[str] = []
    depth = 0
    for word in (item for each in words for item in items(each)):
        pending.append(word)
        depth = max(0, depth + word.count("$<") - word.count(">"))
        if not depth:
            yield ";".join(pending)
            pending = []
    if pending:
        yield HOLE


class Generator:
    def __init__(
        self, language: str, configuration: str, target_property: Callable[..., str]
    ) -> None:
        self._language = language
        self._configuration = configuration
        self._target_property = target_property

    def expand(self, values: list[str]) -> list[str]:
        texts = (self._text(value) if "$<" in value else value for value in values)
        return [item for text in texts for item in items(text) if item]

    def _text(self, text: str) -> str:
        stack = [[""]]  # For each open expression, its name and its arguments so far.
        for piece in _PIECE.findall(text):
            is_open = len(stack) > 1
            if piece == "$<":
                stack.append([""])
            elif is_open and piece == ">":
                name, *arguments = stack.pop()
                stack[-1][-1] += self._value(name, arguments)
            elif is_open and piece == (":" if len(stack[-1]) == 1 else ","):
                stack[-1].append("")
            else:
                stack[-1][-1] += piece
        return stack[0][0]

    def _value(self, name: str, arguments: list[str]) -> str:
        if name in _KEEP or name in _DROP:
            return ",".join(arguments) if name in _KEEP else ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        facts = {
            "COMPILE_LANGUAGE": self._language,
            "CONFIG": self._configuration,
            "PLATFORM_ID": "Linux",
            **{f"{language}_COMPILER_ID": compiler for language, compiler in _COMPILERS.items()},
        }
        if name in facts:
            return (
                _bit(facts[name].lower() in map(str.lower, arguments)) if arguments else facts[name]
            )
        match name, arguments:
            case "AND" | "OR", _ if (decisive := _bit(name == "OR")) in arguments:
                return decisive
            case "IF", ["0" | "1" as condition, yes, no]:
                return yes if condition == "1" else no
            case "JOIN", [values, *glue]:
                return ",".join(glue).join(filter(None, items(values)))
            case "TARGET_PROPERTY", [_] | [_, _]:
                return ";".join(self.expand(list(regroup([self._target_property(*arguments)]))))
        return HOLE if HOLE in "".join(arguments) else self._of_known(name, arguments)

    def _of_known(self, name: str, arguments: list[str]) -> str:
        match name, arguments:
            case "AND" | "OR", _:
                return _bit(name == "AND")
            case "NOT", [condition]:
                return _bit(condition == "0")
            case "BOOL", _:
                return _bit(not is_false(",".join(arguments)))
            case "COMPILE_LANG_AND_ID", [language, *compilers]:
                return _bit(language == self._language and _COMPILERS[language] in compilers)
            case "IN_LIST", [value, values]:
                return _bit(value in items(values))
            case "LOWER_CASE" | "UPPER_CASE", [text]:
                return text.lower() if name == "LOWER_CASE" else text.upper()
            case _, [left, right] if (holds := comparison(name, left, right)) is not None:
                return _bit(holds)
        return HOLE


def _bit(condition: bool) -> str:
    return "1" if condition else "0"
