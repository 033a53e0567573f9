"""Kernels that each make one mistake, on `x` of shape (256, 1024). A comment gives the diagnostic that its
line must get, first of all: the severity, the code, and after a colon some of the message."""

import neuronxcc.nki as nki
import neuronxcc.nki.compiler as ncc
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl


def tile(x, rows=128, columns=128):
    return nl.load(x[:rows, :columns])


def finish(value):
    out = nl.ndarray(value.shape, dtype=value.dtype, buffer=nl.hbm)
    nl.store(out, value)
    return out


def direct(address, columns=128, slots=1, blocks=1):
    buffer = ncc.sbuf.mod_alloc(base_addr=address, num_free_tiles=(slots,))
    return (blocks, nl.par_dim(128), columns), nl.float32, buffer


def tall_load(x):
    nl.load(x)  # error partition-limit: has 256 partitions


def tall_tile(x):
    t = nl.ndarray((256, 1), nl.float32)  # error partition-limit: `t` (256, 1)
    t[...] = nl.load(x[:, 0])


def tall_before_a_python_error(x):
    t = nl.load(x)  # error partition-limit: the limit is 128
    t.reshape((7,))


def unequal_partitions(x):
    nisa.tensor_tensor(tile(x), tile(x, 64), nl.add)  # error partition-mismatch: 128 and 64


def unequal_copy(x):
    nisa.dma_copy(dst=tile(x), src=x[:64, :128])  # error partition-mismatch: 128 and 64


def unequal_depths(x):
    nisa.nc_matmul(tile(x), tile(x, 64))  # error partition-mismatch: differ in K


def wide_stationary(x):
    nisa.nc_matmul(tile(x, 128, 129), tile(x))  # error size-limit: (128, 129)


def wide_moving(x):
    sums = nisa.nc_matmul(tile(x), tile(x, 128, 513))  # error size-limit: limit on N is 512
    return finish(sums)


def wide_transpose(x):
    nl.transpose(tile(x, 128, 129))  # error size-limit: (128, 128)


def deep_transpose(x):
    nl.transpose(tile(x).reshape((128, 8, 16)))  # error size-limit: only two axes


def load_from_chip(x):
    nl.load(tile(x))  # error wrong-memory: loads from SBUF


def compute_in_hbm(x):
    nl.add(x[:128], 1)  # error wrong-memory: `x` is in HBM


def dma_from_psum(x):
    nisa.dma_copy(dst=tile(x), src=nl.transpose(tile(x)))  # error wrong-memory: DMA cannot reach PSUM


def accumulate_in_sbuf(x):
    t = tile(x)
    t += nisa.nc_matmul(t, t)  # error wrong-memory: only in PSUM


def two_psum_inputs(x):
    a, b = nl.transpose(tile(x)), nl.transpose(tile(x))
    nisa.tensor_tensor(a, b, nl.add)  # error wrong-memory: at most one


def gpsimd_on_psum(x):
    a = nl.transpose(tile(x))
    nisa.tensor_copy(a, engine=nisa.gpsimd_engine)  # error wrong-memory: GpSimd


def whole_numbers_in_a_matmul(x):
    t = tile(x).astype(nl.int16)
    nl.matmul(t, t)  # error wrong-type: is int16


def unequal_widths_in_a_matmul(x):
    nisa.nc_matmul(tile(x), tile(x).astype(nl.bfloat16))  # error wrong-type: both must be


def narrow_scale(x):
    scale = tile(x, 128, 1).astype(nl.float16)
    nisa.activation(nl.exp, tile(x), scale=scale)  # error wrong-type: scale must be fp32


def whole_bias(x):
    bias = tile(x, 128, 1).astype(nl.int8)
    nisa.activation(nl.exp, tile(x), bias=bias)  # error wrong-type: bias must be a float


def maximum_on_scalar(x):
    nisa.tensor_scalar(tile(x), nl.maximum, 0, engine=nisa.scalar_engine)  # error wrong-engine: only multiply


def no_broadcast(x):
    nl.add(tile(x), tile(x, 128, 64))  # error shape-mismatch: (128, 128) and (128, 64)


def small_target(x):
    tile(x, 128, 64)[...] = tile(x)  # error shape-mismatch: target of shape (128, 64)


def other_count(x):
    x.reshape((3, 5))  # error shape-mismatch: (3, 5)


def past_the_end(x):
    view = x[:128, 1000:1100]
    nl.load(view)  # error out-of-bounds: indices 1000 to 1099 of axis 1 of `x`, which has size 1024


def before_the_start(x):
    nl.load(x[:128, -1:9])  # error out-of-bounds: indices -1 to 8


def past_the_mask(x):
    p, f = nl.mgrid[0:128, 0:128]
    nl.load(x[p, 900 + f], mask=f <= p)  # error out-of-bounds: to 1027


def block_axis(x):
    t = nl.zeros((2, nl.par_dim(128), 4), nl.float32)
    nl.copy(t)  # error not-a-tile: (2, 128, 4)


def slice_and_grid(x):
    x[:128, nl.arange(4)[None, :]]  # error bad-index: mixes


def flat_grid(x):
    x[0, nl.arange(4)]  # error bad-index: one axis


def assigned_grid(x):
    nl.arange(4)[0] = 1  # error bad-index: cannot be assigned


def partition_step(x):
    nl.copy(tile(x)[::2])  # error bad-index: not adjacent


def partition_axis(x):
    nl.sum(tile(x), axis=0)  # error bad-axis: partition axis


def branch_on_tile(x):
    if tile(x, 1, 1) > 0:  # error data-dependent-branch: value
        pass


def branch_on_grid(x):
    while nl.arange(4)[:, None] < 2:  # error data-dependent-branch: mask
        pass


def mask_from_tile(x):
    nl.copy(tile(x), mask=tile(x) > 0)  # error data-dependent-branch: mask


def after_its_turn(x):
    t = tile(x)
    for _ in nl.affine_range(2):
        t = t + 1  # error out-of-scope: `t`


def after_a_plain_range(x):
    for _ in range(2):
        t = tile(x)
    nl.copy(t)  # error out-of-scope: made in a loop


def writes_argument(x):
    nl.store(x[:128, :128], tile(x))  # error read-only-input: `x`
    return finish(tile(x))


def stores_nothing(x):
    out = nl.ndarray(x.shape, x.dtype, nl.hbm)  # error output-unwritten: `out`
    for _ in nl.affine_range(x.shape[0] // 512):
        nl.store(out[:128, :128], tile(x))
    return out


def one_huge_tile(x):
    nl.zeros((128, 49153), nl.float32)  # error sbuf-overflow: 196,612 bytes
    return finish(tile(x))


def two_large_tiles(x):
    a = nl.zeros((128, 30000), nl.float32)
    nl.add(a, a)  # error sbuf-overflow: 240,000 bytes
    return finish(tile(x))


def allocated_past_the_end(x):
    t = nl.ndarray(*direct(176 * 1024 - 508))  # error sbuf-overflow: 180,224
    t[0] = tile(x)
    return finish(t[0])


def nine_banks(x):
    t = tile(x)
    sums = [nisa.nc_matmul(t, t) for _ in range(9)]  # warning spill: PSUM is full
    return [finish(each) for each in sums]


def mixed_allocation(x):
    t = nl.ndarray(*direct(0))
    t[0] = tile(x)
    nl.zeros((128, 4), nl.float32)  # error direct-allocation: automatically


def direct_zeros(x):
    nl.zeros(*direct(0))  # error direct-allocation: initial value


def direct_transpose(x):
    t = nl.ndarray(*direct(0))
    nl.transpose(t[0])  # error direct-allocation: transpose


def shared_in_a_loop(x):
    for _ in nl.affine_range(1):
        nl.ndarray((4,), nl.float32, nl.shared_hbm)  # error hbm-allocation: in a loop


def trn2_hbm_zeros(x):
    nl.zeros((4,), nl.float32, nl.hbm)  # error hbm-allocation: initial value


def unknown_name(x):
    nisa.teleport(tile(x))  # error unsupported: `nisa.teleport`


def unknown_import(x):
    from neuronxcc.nki.language import warp_id  # error unsupported: warp_id

    warp_id(0)


def unknown_module(x):
    import neuronxcc.nki.warps as warps  # error unsupported: neuronxcc.nki.warps

    print(warps)


def unknown_keyword(x):
    nisa.nc_matmul(tile(x), tile(x), is_sparse=True)  # error unsupported: is_sparse


def unknown_option(x):
    nki.jit(speed="high")  # error unsupported: `speed`


def same_elements(x):
    t = nl.ndarray((128, 128), nl.float32)
    for _ in nl.affine_range(2):
        t[...] = nl.load(x[:128, :128])  # warning loop-dependence: write the same
    return finish(t)


def earlier_elements(x):
    t = tile(x)
    for i in nl.affine_range(1, 4):
        t[:, i] = t[:, i - 1] * 2  # warning loop-dependence: read one another
    return finish(t)


def undeclared_reduction(x):
    t = tile(x)
    for _ in nl.affine_range(2):
        t[...] = nl.add(t, tile(x))  # warning loop-dependence: read one another
    return finish(t)


def undeclared_reduction_in_psum(x):
    t = nl.zeros((128, 128), nl.float32, buffer=nl.psum)
    for _ in nl.affine_range(2):
        t[...] = t + nisa.nc_matmul(tile(x), tile(x))  # warning loop-dependence: of `t`
    return finish(t)


def shifted_partitions(x):
    return finish(nl.copy(tile(x)[1:]))  # warning partition-start: starting at partition 1


def plain_plus_equals(x):
    t = tile(x)
    t += t  # warning plus-equals: PSUM
    return finish(t)


def unwritten_half(x):
    t = nl.ndarray((128, 256), nl.float32)
    t[:, :128] = tile(x)
    return finish(nl.copy(t))  # warning unwritten-read: `t`


def spilling(x):
    held = [nl.ones((128, 20000), nl.float32) for _ in range(3)]  # warning spill: spilled to HBM
    return [finish(each) for each in held]


def rebinding(x):
    n = 128
    for _ in nl.affine_range(2):
        n = n // 2  # warning loop-rebinding: `n`
    return finish(tile(x, n))


def too_few_slots(x):
    t = nl.ndarray(*direct(0, blocks=2))  # warning allocation-overlap: bytes 0 to 511
    t[0], t[1] = tile(x), tile(x)
    return finish(nl.add(t[0], t[1]))


def narrow_product(x):
    sums = nl.zeros((128, 128), nl.float32, buffer=nl.psum)
    sums += nisa.nc_matmul(tile(x), tile(x, 128, 1))  # error shape-mismatch: (128, 1) into (128, 128)


def half_a_result(x):
    out = nl.ndarray((256, 128), x.dtype, nl.hbm)  # warning unwritten-output: part of `out`
    nl.store(out[:128], tile(x))
    return out


def slanted_logical_reduction(x):
    rows, columns = nl.mgrid[:128, :128]
    nisa.tensor_reduce(nl.logical_or, tile(x), 1, mask=rows >= columns)  # error unsupported: `logical_or`


def mask_without_brackets(x):
    rows, columns = nl.mgrid[:128, :128]
    nl.copy(tile(x), mask=rows < 5 & columns < 5)  # error bad-call: with an index grid


def range_of_a_tile(x):
    list(reversed(range(tile(x, 1, 1))))  # error bad-call: with a tile
