"""Calls into the double's C++ half, named by $PLAIN_CUDA_LIBRARY, and the CUDA runtime it uses."""

import ctypes
import functools
import os

NOT_READY = 600  # cudaErrorNotReady


@functools.cache
def _library():
    return ctypes.CDLL(os.environ["PLAIN_CUDA_LIBRARY"])


def _words(arguments):
    kinds = {int: ctypes.c_int64, bool: ctypes.c_int64, float: ctypes.c_float}
    return [kinds.get(type(each), lambda same: same)(each) for each in arguments]


def double(name, *arguments):
    function = getattr(_library(), f"double_{name}")
    function.restype = ctypes.c_int64
    return function(*_words(arguments))


def cuda(name, *arguments):
    """False if the work that was asked about is not finished."""
    status = getattr(_library(), f"cuda{name}")(*_words(arguments))
    if status:
        _library().cudaGetLastError()
    if status not in (0, NOT_READY):
        raise RuntimeError(f"cuda{name} gave error {status}")
    return status == 0


def result_of(name, kind, *arguments):
    """For a function whose first argument receives its result."""
    result = kind()
    cuda(name, ctypes.byref(result), *arguments)
    return result.value
