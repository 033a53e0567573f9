"""The names that `nl` has in both packages."""

from .allocation import (
    HBM as hbm,
    PRIVATE_HBM as private_hbm,
    PSUM as psum,
    SBUF as sbuf,
    SHARED_HBM as shared_hbm,
)
from .chip_facts import tile_size
from .cores import num_programs, program_id, program_ndim
from .creation import (
    empty_like,
    full,
    ndarray,
    ones,
    shared_constant,
    shared_identity_matrix,
    zeros,
    zeros_like,
)
from .dtypes import (
    bfloat16,
    bool_,
    float4_e2m1fn_x4,
    float8_e4m3,
    float8_e4m3fn,
    float8_e4m3fn_x4,
    float8_e5m2,
    float8_e5m2_x4,
    float8_e8m0fnu,
    float16,
    float32,
    int8,
    int16,
    int32,
    tfloat32,
    uint8,
    uint16,
    uint32,
)
from .functions import (
    all,
    broadcast_to,
    copy,
    device_print,
    ds,
    expand_dims,
    matmul,
    rms_norm,
    softmax,
    transpose,
    var,
)
from .operators import *  # noqa: F403
from .randomness import dropout, rand, random_seed
from .searches import gather_flattened
from .selects import where
from .transfers import load, load_transpose2d, store
