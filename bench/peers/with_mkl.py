"""RK4 with the sparse product of Intel's MKL, after its own optimisation of the matrix."""

import sys
import time
from ctypes import CDLL, Structure, byref, c_double, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

NOT_TRANSPOSED, GENERAL = 10, 20


class Description(Structure):
    _fields_ = (("type", c_int), ("mode", c_int), ("diagonal", c_int))


def library() -> Path | None:
    return next((Path(sys.prefix) / "lib").glob("libmkl_rt.so*"), None)


def address(array: Any) -> c_void_p:
    return c_void_p(array.ctypes.data)


def checked(status: int) -> None:
    if status != 0:
        sys.exit(f"MKL failed with status {status}")


def run_rk4(matrix: Any, step: float, steps: int) -> tuple[float, Any]:
    """The seconds in the products alone, and the probabilities from the uniform start."""
    mkl, handle, general = CDLL(str(library())), c_void_p(), Description(GENERAL)
    count = matrix.shape[0]
    starts, columns = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    arrays = [address(each) for each in (starts, starts[1:], columns, matrix.data)]
    checked(mkl.mkl_sparse_d_create_csr(byref(handle), 0, count, count, *arrays))
    checked(mkl.mkl_sparse_set_mv_hint(handle, NOT_TRANSPOSED, general, 8000))
    checked(mkl.mkl_sparse_optimize(handle))
    p = np.full(count, 1 / count)
    trial, change, seconds = p.copy(), p.copy(), 0.0
    for _ in range(steps):
        for part in (4, 3, 2, 1):
            operands = (handle, general, address(trial), c_double(0), address(change))
            began = time.perf_counter()
            checked(mkl.mkl_sparse_d_mv(NOT_TRANSPOSED, c_double(step / part), *operands))
            seconds += time.perf_counter() - began
            np.add(p, change, out=trial)
        p[:] = trial
    checked(mkl.mkl_sparse_destroy(handle))
    return seconds, p
