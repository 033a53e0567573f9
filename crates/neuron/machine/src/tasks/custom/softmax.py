"""A script that calls a kernel on its own arrays. To time the kernel alone, give an input like `512x2048`."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
from neuronxcc.nki.typing import tensor


@nki.jit
def softmax(x: tensor) -> tensor:
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for start in nl.affine_range(0, x.shape[0], 128):
        rows = nl.ds(start, min(128, x.shape[0] - start))
        tile = nl.load(x[rows])
        shift = nisa.tensor_reduce(nl.maximum, tile, axis=1, negate=True)
        powers = nisa.activation(nl.exp, tile, bias=shift, dtype=nl.float32)
        shares = powers * nl.reciprocal(nl.sum(powers, axis=1))
        nl.store(out[rows], shares)
    return out


if __name__ == "__main__":
    import numpy as np

    x = np.random.default_rng(0).standard_normal((512, 2048), dtype=np.float32)
    expected = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    print("Agrees with NumPy:", np.allclose(nki.baremetal(softmax)(x), expected))

    timed = nki.benchmark(softmax)
    timed(x)
    print(f"Modelled time: {timed.benchmark_result.nc_latency.get_latency_percentile(99):.1f} µs")
