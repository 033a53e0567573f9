"""A script that calls a kernel itself, as the course's benchmark does."""

import argparse

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np


def stream(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    nl.store(out, nl.load(x) * 2)
    return out


parser = argparse.ArgumentParser()
parser.add_argument("--kernel", required=True)
parser.add_argument("-n", type=int, required=True)
arguments = parser.parse_args()
values = np.ones((128, arguments.n // 128), np.float32)
assert (nki.baremetal(globals()[arguments.kernel])(values) == 2).all()
