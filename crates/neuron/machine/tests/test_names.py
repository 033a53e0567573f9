"""The editor's list of NKI's names agrees with the packages."""

import importlib
import inspect
import re
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[2]
sys.path.insert(0, str(FOLDER / "python"))


def listed():
    for section in (FOLDER / "machine/src/names.txt").read_text().strip().split("\n\n")[1:]:
        modules, *lines = section.split("\n")
        for module in modules.split():
            for line in lines:
                yield module, *re.match(r"(\w+)(?:\((.*?)\))? \|", line).groups()


def test_each_signature_has_the_functions_own_parameters():
    for module, name, parameters in listed():
        value = getattr(importlib.import_module(module), name)
        own = list(inspect.signature(value).parameters) if inspect.isfunction(value) else []
        assert re.findall(r"(?:^|, )\**(\w+)", parameters or "") == own, name


def test_no_public_function_is_left_out():
    names = {(module, name) for module, name, _ in listed()}
    shared = vars(importlib.import_module("cyclelab_nki.language"))
    for package in ("nki", "neuronxcc.nki"):
        for module in (f"{package}.isa", f"{package}.language"):
            for name, value in vars(importlib.import_module(module)).items():
                is_own = inspect.isfunction(value) and value.__module__ == module
                is_shared = module.endswith("language") and name in shared
                assert name.startswith("_") or not (is_own or is_shared) or (module, name) in names, name
