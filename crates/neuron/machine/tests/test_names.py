"""The editor's list of NKI's names agrees with the package."""

import inspect
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2]
sys.path.insert(0, str(FOLDER / "python"))

from neuronxcc import nki  # noqa: E402

MODULES = {"nki": nki, "nki.language": nki.language, "nki.isa": nki.isa}


def listed():
    for section in (FOLDER / "machine/src/names.txt").read_text().strip().split("\n\n")[1:]:
        module, *lines = section.split("\n")
        yield MODULES[module], [line.split(" | ")[0] for line in lines]


def signature(module, name):
    value = getattr(module, name)
    if not inspect.isfunction(value):
        return name
    parameters = [it.replace(annotation=it.empty) for it in inspect.signature(value).parameters.values()]
    return f"{name}{inspect.Signature(parameters)}"


def test_each_signature_is_the_packages_own():
    for module, signatures in listed():
        assert signatures == [signature(module, it.split("(")[0]) for it in signatures]


def test_no_public_name_is_left_out():
    names = {module: {it.split("(")[0] for it in signatures} for module, signatures in listed()}
    assert names[nki.language] == set(nki.language.__all__)
    own = {name for name, it in vars(nki.isa).items() if getattr(it, "__module__", "") == nki.isa.__name__}
    assert {name for name in own if not name.startswith("_")} <= names[nki.isa]
