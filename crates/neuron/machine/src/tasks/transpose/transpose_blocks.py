"""Turns a square of tiles at a time, so that loads and stores both move long runs."""

import math

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor

TILE = 128
# Tiles along each side of a block.
BLOCK_TILES = 8


@nki.jit
def matrix_transpose(a: tensor) -> tensor:
    rows, columns = a.shape
    out = nl.ndarray((columns, rows), dtype=a.dtype, buffer=nl.shared_hbm)
    tiles = math.gcd(rows // TILE, columns // TILE, BLOCK_TILES)
    side = tiles * TILE

    for row in nl.affine_range(0, rows, side):
        for column in nl.affine_range(0, columns, side):
            block = nl.ndarray((tiles, nl.par_dim(TILE), side), dtype=a.dtype)
            for i in nl.affine_range(tiles):
                strip = nl.load(a[nl.ds(row + i * TILE, TILE), nl.ds(column, side)])
                for j in nl.affine_range(tiles):
                    block[j, :, nl.ds(i * TILE, TILE)] = nisa.nc_transpose(strip[:, nl.ds(j * TILE, TILE)])
            for j in nl.affine_range(tiles):
                nl.store(out[nl.ds(column + j * TILE, TILE), nl.ds(row, side)], block[j])

    return out
