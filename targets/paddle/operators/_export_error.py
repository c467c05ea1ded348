"""The one error of export, whether Python or C++ cannot join the graph."""

from __future__ import annotations

from typing import Any, ClassVar

import paddle


class ExportError(NotImplementedError):
    """A graph cannot do what the eager code does."""

    # Paddle's tables go by a program's address, and it clears them only after a success.
    _failed: ClassVar[list[Any]] = []

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self._failed.append(paddle.static.default_main_program())
