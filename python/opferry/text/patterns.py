"""Patterns that are compiled when first used. Compiling all would be a tenth of a short run."""

import re
from typing import Any, AnyStr, cast


class _Deferred:
    def __init__(self, source: Any, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        member = vars(self)[name] = getattr(re.compile(*self._arguments), name)
        return member


def deferred_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Deferred(source, flags))
