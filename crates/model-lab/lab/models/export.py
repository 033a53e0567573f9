"""Writes `digits-cnn.pt2`, with the weights of the `digits-cnn.onnx` that `train.py` wrote.

python -m pip install torch onnx scikit-learn
python export.py
"""

import io
import re
import zipfile
from pathlib import Path

import onnx
import torch
from train import HERE, Cnn


def save(
    program: torch.export.ExportedProgram, path: Path, extra_files: dict[str, str] | None = None
) -> None:
    """Saves a program as PyTorch does, but compressed, and with no local folder in its tracebacks."""
    saved = io.BytesIO()
    torch.export.save(program, saved, extra_files=extra_files)
    with zipfile.ZipFile(saved) as archive, zipfile.ZipFile(path, "w") as out:
        for name in archive.namelist():
            data = archive.read(name)
            if name.endswith("/model.json"):
                data = re.sub(rb'(File \\")(?:[^"]*-packages/|[^"]*/)', rb"\1", data)
            out.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def main() -> None:
    model, trained = Cnn(), onnx.load(HERE / "digits-cnn.onnx").graph.initializer
    weights = {it.name: torch.tensor(onnx.numpy_helper.to_array(it)) for it in trained}
    model.load_state_dict(weights)
    batch = torch.export.Dim("batch", min=1, max=4096)
    program = torch.export.export(model.eval(), (torch.zeros(2, 1, 8, 8),), dynamic_shapes=({0: batch},))
    save(program, HERE / "digits-cnn.pt2", {"cyclelab.samples": "digits"})


if __name__ == "__main__":
    main()
