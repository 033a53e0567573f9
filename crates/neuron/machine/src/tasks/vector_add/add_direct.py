"""Chooses each tile's bytes in SBUF itself, as the compiler would have."""

import math

import neuronxcc.nki as nki
import neuronxcc.nki.compiler as ncc
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

FREE_DIM = 1000
# Tile i of a tensor lies in its slot i % SLOTS.
SLOTS = 4


@nki.jit
def vector_add(a: tensor, b: tensor) -> tensor:
    (n,) = a.shape
    rows = math.gcd(n, nl.tile_size.pmax)
    width = math.gcd(n // rows, FREE_DIM)
    tiles = n // (rows * width)
    a, b = a.reshape((tiles, rows, width)), b.reshape((tiles, rows, width))
    out = nl.ndarray(a.shape, dtype=a.dtype, buffer=nl.shared_hbm)

    def tiles_at(address: int) -> object:
        return ncc.sbuf.mod_alloc(base_addr=address, num_free_tiles=(SLOTS,))

    shape = (tiles, nl.par_dim(rows), width)
    size = SLOTS * width * a.itemsize
    a_tiles = nl.ndarray(shape, dtype=a.dtype, buffer=tiles_at(0))
    b_tiles = nl.ndarray(shape, dtype=a.dtype, buffer=tiles_at(size))
    totals = nl.ndarray(shape, dtype=a.dtype, buffer=tiles_at(2 * size))

    for i in nl.affine_range(tiles):
        a_tiles[i] = nl.load(a[i])
        b_tiles[i] = nl.load(b[i])
        totals[i] = nl.add(a_tiles[i], b_tiles[i])
        nl.store(out[i], totals[i])

    return out.reshape((n,))
