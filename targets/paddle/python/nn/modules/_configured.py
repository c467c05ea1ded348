"""The base of the layers that only remember the arguments of a function."""

from __future__ import annotations

from typing import Any, ClassVar

from ..._operands import Operation
from ..module import Module
from .utils import listed, settings


class Configured(Module):
    """`class L(Configured, function=f, passes="a b")` calls `f(input, self.a, self.b)`.

    It prints what it passes, or else what `shows` names, and `inplace` only if that is set.
    """

    _function: ClassVar[Operation]
    _passed: ClassVar[list[str]] = []
    _shown: ClassVar[list[str] | None] = None

    def __init_subclass__(
        cls,
        function: Operation | None = None,
        passes: str | None = None,
        shows: str | None = None,
        **others: Any,
    ) -> None:
        super().__init_subclass__(**others)
        if function is not None:
            cls._function = staticmethod(function)
        if passes is not None:
            cls._passed = passes.split()
        if shows is not None:
            cls._shown = shows.split()

    def _configure(self, *values: Any) -> None:
        """In the order in which they are passed."""
        Module.__init__(self)
        for name, value in zip(self._passed, values):
            setattr(self, name, value)

    def _call(self, *inputs: Any) -> Any:
        return self._function(*inputs, *[getattr(self, name) for name in self._passed])

    def forward(self, input: Any) -> Any:
        return self._function(input, *[getattr(self, name) for name in self._passed])

    def extra_repr(self) -> str:
        names = self._passed if self._shown is None else self._shown
        return listed(
            *settings(self, *(name for name in names if name != "inplace" or self.inplace))
        )
