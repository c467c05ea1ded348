"""`torch.backends`: objects whose attributes, when assigned to, set Paddle's flags."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import paddle
from paddle.base import core

_wish_for_determinism: dict[str, bool] = {}


def set_flag(name: str, value: Any) -> None:
    """Only Paddle's GPU build has the flags of NVIDIA's libraries."""
    if core.globals().is_public(name):
        paddle.set_flags({name: value})


def ask_for_determinism(who: str, is_wanted: bool) -> None:
    """PyTorch has two switches for Paddle's one."""
    _wish_for_determinism[who] = is_wanted
    set_flag("FLAGS_cudnn_deterministic", any(_wish_for_determinism.values()))


class _Library:
    allow_tf32: bool

    def _apply(self, name: str, value: bool) -> None:
        raise NotImplementedError

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), bool):
            if not isinstance(value, bool):
                raise RuntimeError(f"{name} must be a bool, not {type(value).__name__}")
            self._apply(name, value)
        elif name == "fp32_precision" and value != "none":
            self.allow_tf32 = value == "tf32"
        super().__setattr__(name, value)


class _Cudnn(_Library):
    enabled, benchmark, deterministic, allow_tf32 = True, False, False, True
    benchmark_limit = 10 if paddle.is_compiled_with_cuda() else None
    fp32_precision = "none"

    def _apply(self, name: str, value: bool) -> None:
        if name == "enabled":
            set_flag("FLAGS_conv2d_disable_cudnn", not value)
        elif name == "benchmark":
            set_flag("FLAGS_cudnn_exhaustive_search", value)
        elif name == "deterministic":
            ask_for_determinism("cudnn", value)
        else:
            core.set_cudnn_switch(value)
            set_flag("FLAGS_cudnn_allow_tf32", value)

    @property
    def conv(self) -> _Cudnn:
        """Paddle has one precision for all of cuDNN."""
        return self

    rnn = conv

    def is_available(self) -> bool:
        return bool(paddle.is_compiled_with_cuda())

    def version(self) -> int | None:
        return paddle.get_cudnn_version() if self.is_available() else None

    @contextlib.contextmanager
    def flags(
        self,
        enabled: bool = False,
        benchmark: bool = False,
        benchmark_limit: int = 10,
        deterministic: bool = False,
        allow_tf32: bool = True,
    ) -> Iterator[None]:
        earlier = self.enabled, self.benchmark, self.deterministic, self.allow_tf32
        self.enabled, self.benchmark = enabled, benchmark
        self.deterministic, self.allow_tf32 = deterministic, allow_tf32
        try:
            yield
        finally:
            self.enabled, self.benchmark, self.deterministic, self.allow_tf32 = earlier


class _Matmul(_Library):
    allow_tf32, fp32_precision, _level = False, "none", "highest"
    # These only permit a shortcut, and Paddle's kernels decide for themselves.
    allow_fp16_reduced_precision_reduction = allow_bf16_reduced_precision_reduction = True
    allow_fp16_accumulation = False

    def _apply(self, name: str, value: bool) -> None:
        if name == "allow_tf32":
            self._level = "high" if value else "highest"
            if hasattr(core, "set_cublas_switch"):
                core.set_cublas_switch(value)
            set_flag("FLAGS_cublas_allow_tf32", value)


cudnn, matmul = _Cudnn(), _Matmul()


def set_float32_matmul_precision(precision: str) -> None:
    if precision in ("highest", "high", "medium"):  # PyTorch too ignores any other word.
        matmul.allow_tf32 = precision != "highest"
        matmul._level = precision


def get_float32_matmul_precision() -> str:
    return matmul._level


# Which of its kernels PyTorch may use for attention. They all compute the same, and Paddle chooses.
_attention = {"flash": True, "mem_efficient": True, "math": True, "cudnn": True}


def _attention_switch(kernel: str) -> tuple[Callable[[bool], None], Callable[[], bool]]:
    return lambda enabled: _attention.update({kernel: enabled}), lambda: _attention[kernel]


enable_flash_sdp, flash_sdp_enabled = _attention_switch("flash")
enable_mem_efficient_sdp, mem_efficient_sdp_enabled = _attention_switch("mem_efficient")
enable_math_sdp, math_sdp_enabled = _attention_switch("math")
enable_cudnn_sdp, cudnn_sdp_enabled = _attention_switch("cudnn")


@contextlib.contextmanager
def sdp_kernel(
    enable_flash: bool = True,
    enable_math: bool = True,
    enable_mem_efficient: bool = True,
    enable_cudnn: bool = True,
) -> Iterator[None]:
    earlier = dict(_attention)
    _attention.update(
        flash=enable_flash, math=enable_math, mem_efficient=enable_mem_efficient, cudnn=enable_cudnn
    )
    try:
        yield
    finally:
        _attention.update(earlier)
