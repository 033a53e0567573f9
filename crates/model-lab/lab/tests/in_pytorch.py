"""Runs a pass in the real PyTorch: `python in_pytorch.py PASS.py MODEL.pt2 SAMPLES.npz OUT.npz`."""

import runpy
import sys

import numpy as np
import torch
import transformers.modeling_outputs  # noqa: F401 (It registers the types of the models' outputs.)
from torch.utils._pytree import tree_leaves

script, program, samples, out = sys.argv[1:]
module = runpy.run_path(script)["transform"](torch.export.load(program).module(check_guards=False))
outputs = module(**{name: torch.from_numpy(it) for name, it in np.load(samples).items()})
np.savez(out, *(it.detach().numpy() for it in tree_leaves(outputs)))
