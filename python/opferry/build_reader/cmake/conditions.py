"""The conditions of if() and while()."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from opferry.build_reader.assumptions import HOLE
from opferry.build_reader.choices import Run
from opferry.build_reader.cmake.variables import Quoted, Variables, is_false, items

Test = Callable[[str], bool | None]  # None is unknown.

_RELATIONS = {
    "EQUAL": operator.eq,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
}
_COMPARISON = re.compile("(STR|VERSION_|PATH_|)({})".format("|".join(_RELATIONS)))
_NUMBER = re.compile(r"\s*[-+]?\d+(\.\d*)?")


def comparison(keyword: str, left: str, right: str) -> bool | None:
    """None if `keyword` is not one such as STREQUAL or VERSION_LESS."""
    found = _COMPARISON.fullmatch(keyword)
    if found is None:
        return None
    operands: list[Any] = [left, right]
    if found[1] == "VERSION_":
        operands = [_version(left), _version(right)]
    elif not found[1]:
        operands = [float(number[0]) for number in map(_NUMBER.match, operands) if number]
    return len(operands) == 2 and bool(_RELATIONS[found[2]](*operands))


def _version(text: str) -> list[int]:
    release = re.match(r"\d+(\.\d+)*", text)
    return [*map(int, release[0].split(".") if release else []), 0, 0, 0, 0][:4]


class Condition:
    def __init__(
        self, words: list[str], variables: Variables, tests: Mapping[str, Test], run: Run
    ) -> None:
        self._words = words[::-1]
        self._variables = variables
        self._tests = tests
        self._run = run

    def holds(self) -> bool:
        """AND and OR have the same precedence in CMake."""
        value = self._negation()
        while keyword := self._take("AND", "OR"):
            right = self._negation()
            value = value and right if keyword == "AND" else value or right
        return value

    def _take(self, *keywords: str) -> str | None:
        is_next = self._words and self._words[-1] in keywords
        return self._words.pop() if is_next and not isinstance(self._words[-1], Quoted) else None

    def _negation(self) -> bool:
        if self._take("NOT"):
            return not self._negation()
        if self._take("("):
            value = self.holds()
            self._take(")")
            return value
        if len(self._words) > 1 and (test := self._take(*self._tests)):
            operand = self._words.pop()
            return self._decide(
                None if HOLE in operand else self._tests[test](operand), test, operand
            )
        if not self._words:
            return False
        left = self._words.pop()
        keyword = self._words[-1] if len(self._words) > 1 else ""
        if keyword in ("MATCHES", "IN_LIST", "IS_NEWER_THAN") or _COMPARISON.fullmatch(keyword):
            keyword, right = self._words.pop(), self._words.pop()
            return self._decide(self._binary(left, keyword, right), left, keyword, right)
        return self._decide(self._truth(left), left)

    def _decide(self, answer: bool | None, *question: str) -> bool:
        """The same question gets the same answer wherever it is asked."""
        return self._run.choose(question) if answer is None else answer

    def _value(self, word: str) -> str:
        found = None if isinstance(word, Quoted) else self._variables.find(word)
        return word if found is None else found

    def _truth(self, word: str) -> bool | None:
        if _NUMBER.fullmatch(word):
            return float(word) != 0
        if word.upper() in ("ON", "TRUE", "Y", "YES"):
            return True
        value = word if HOLE in word else "" if isinstance(word, Quoted) else self._variables[word]
        return None if HOLE in value else not is_false(value)

    def _binary(self, left: str, keyword: str, right: str) -> bool | None:
        left = self._value(left)
        if keyword == "MATCHES":
            match = re.search(right, left)
            self._variables.note_match(match)
            return True if match else None if HOLE in left + right else False
        right = self._variables[right] if keyword == "IN_LIST" else self._value(right)
        if HOLE in left + right:
            return None
        return left in items(right) if keyword == "IN_LIST" else comparison(keyword, left, right)
