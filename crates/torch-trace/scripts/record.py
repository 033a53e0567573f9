"""Records small traces with torch.profiler, each beside what PyTorch itself says of that run.

    python record.py FOLDER [NAME ...]

For each name it writes NAME.json.gz, the trace, and NAME.expected.json, which has the rows of
`key_averages()` and the FLOPs that `FlopCounterMode` counts in one call.
"""

import gzip
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.profiler import ProfilerActivity, profile, record_function, schedule
from torch.utils.flop_counter import FlopCounterMode

Step = Callable[[], object]
STEPS = 3


def attention_block() -> Step:
    """Attention and an approximate GELU as a beginner writes them: every intermediate goes through memory."""
    tokens = torch.randn(2, 256, 64)
    projection, up, down = (torch.randn(shape) / 8 for shape in [(64, 192), (64, 4096), (4096, 64)])

    def block() -> torch.Tensor:
        query, key, value = (tokens @ projection).view(2, 256, 3, 4, 16).permute(2, 0, 3, 1, 4)
        weights = torch.softmax(query @ key.transpose(-1, -2) / 16**0.5, dim=-1)
        hidden = (weights @ value).transpose(1, 2).reshape(2, 256, 64) @ up
        return hidden / (1 + torch.exp(-1.702 * hidden)) @ down

    return block


def training() -> Step:
    """One step of training a small convolutional network, with a label around its forward pass."""
    model = nn.Sequential(
        nn.Conv2d(3, 8, 3, stride=2, padding=1),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.Conv2d(8, 8, 3, padding=2, dilation=2, bias=False),
        nn.ConvTranspose2d(8, 4, 2, stride=2),
        nn.Flatten(),
        nn.Linear(4 * 16 * 16, 10),
    )
    images, labels = torch.randn(4, 3, 16, 16), torch.tensor([0, 1, 2, 3])
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)

    def step() -> float:
        # PyTorch merges a call into a parent of the same name whose only child it is.
        with record_function("forward"), record_function("forward"):
            loss = functional.cross_entropy(model(images), labels)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return float(loss.item())

    return step


def fused_attention() -> Step:
    """Attention by PyTorch's own kernel, between two bfloat16 projections."""
    tokens = torch.randn(1, 4, 128, 32, dtype=torch.bfloat16)
    linear = nn.Linear(32, 32, dtype=torch.bfloat16).requires_grad_(False)
    return lambda: linear(functional.scaled_dot_product_attention(linear(tokens), tokens, tokens))


def without_private_details(text: str) -> str:
    """The JSON with no host name, and only the last part of each absolute path."""
    text = re.sub(r'"host_name": *"[^"]*"', '"host_name": "host"', text)
    return re.sub(r'"/[^" ]*/', '"', text)


def record(path: Path, step: Step, flops: int, *, warms_up: bool = True, **options: bool) -> None:
    steps = schedule(wait=0, warmup=int(warms_up), active=STEPS, repeat=1)
    with profile(activities=[ProfilerActivity.CPU], schedule=steps, **options) as profiler:
        for _ in range(STEPS + int(warms_up)):
            step()
            profiler.step()
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(exported))
        trace = without_private_details(exported.read_text())
    path.with_suffix(".json.gz").write_bytes(gzip.compress(trace.encode(), mtime=0))
    rows = {
        row.key: [row.count, round(row.self_cpu_time_total, 3), round(row.cpu_time_total, 3)]
        for row in profiler.key_averages()
    }
    expected = {"torch": torch.__version__, "steps": STEPS, "flops": flops, "calls_self_total": rows}
    path.with_suffix(".expected.json").write_text(without_private_details(json.dumps(expected)) + "\n")


def counted_flops(step: Step) -> int:
    with FlopCounterMode(display=False) as counter:
        step()
    return int(counter.get_total_flops())


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:]
    torch.manual_seed(0)
    torch.set_num_threads(1)
    block, train, fused = attention_block(), training(), fused_attention()
    cases: dict[str, Callable[[Path], None]] = {
        "eager": lambda path: record(path, block, counted_flops(block), record_shapes=True),
        "compiled": lambda path: record(
            path, torch.compile(block), counted_flops(block), warms_up=False, record_shapes=True
        ),
        "training": lambda path: record(
            path, train, counted_flops(train), record_shapes=True, profile_memory=True
        ),
        "fused": lambda path: record(path, fused, counted_flops(fused), record_shapes=True),
        "stacks": lambda path: record(path, block, counted_flops(block), with_stack=True),
    }
    with tempfile.TemporaryDirectory() as cache:
        # With an empty cache, the trace of `torch.compile` has the whole of compiling in its first step.
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        for name in names or cases:
            cases[name](folder / name)


if __name__ == "__main__":
    main()
