"""The ranges of the float types."""

from cyclelab_nki.dtypes import finfo

fp32, fp16, bf16 = finfo("float32"), finfo("float16"), finfo("bfloat16")
