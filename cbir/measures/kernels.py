"""Exact products of bytes and of bits, on the processor's vector units."""

from typing import Literal

import numkong
import numpy as np
from numpy.typing import NDArray

from cbir.measures.base import Array


def in_whole_registers(rows: Array) -> Array:
    """Bytes padded with zeros to a multiple of 64. A remainder slows the products up to 8 times."""
    padded = np.zeros((*rows.shape[:-1], -(-rows.shape[-1] // 64) * 64), rows.dtype)
    padded[..., : rows.shape[-1]] = rows
    return padded


def dots(query: Array, vectors: Array, dtype: Literal["float32", "float64"] = "float64") -> Array:
    """The dot product of an int8 vector with each row."""
    return np.asarray(numkong.cdist(query[None], vectors, "dot", out_dtype=dtype)).ravel()


def squares(vectors: Array) -> NDArray[np.float64]:
    """The dot product of each int8 row with itself."""
    return np.asarray(numkong.dot(vectors, vectors), dtype=np.float64).reshape(-1)


class Packed:
    """Rows of int8, or of bits, laid out to be multiplied with many other rows at once."""

    def __init__(self, rows: Array, bits: bool = False) -> None:
        self._matrix = numkong.dots_pack(rows, dtype="uint1" if bits else "int8")
        self.nbytes: int = self._matrix.nbytes

    def dots(self, others: Array) -> Array:
        """(other row, own row), as 32-bit integers."""
        return np.asarray(numkong.dots_packed(others, self._matrix))
