"""A stand-in for the take-home's `problem` module, so that solutions import it unchanged."""

# Solutions that say `from problem import *` get these from the original, and some rely on it.
import random as random
from copy import copy as copy
from dataclasses import dataclass as dataclass
from enum import Enum as Enum
from typing import Any as Any, Literal as Literal

from ._machine import (
    BASE_ADDR_TID as BASE_ADDR_TID,
    N_CORES as N_CORES,
    SCRATCH_SIZE as SCRATCH_SIZE,
    SLOT_LIMITS as SLOT_LIMITS,
    VLEN as VLEN,
    Core as Core,
    CoreState as CoreState,
    DebugInfo as DebugInfo,
    Engine as Engine,
    Instruction as Instruction,
    Machine as Machine,
    cdiv as cdiv,
)
from ._tree_walk import (
    HASH_STAGES as HASH_STAGES,
    Input as Input,
    Tree as Tree,
    build_mem_image as build_mem_image,
    myhash as myhash,
    myhash_traced as myhash_traced,
    reference_kernel as reference_kernel,
    reference_kernel2 as reference_kernel2,
)
