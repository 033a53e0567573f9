"""No two modules import each other, directly or through others.

Cargo holds crates to that, and Biome the JavaScript. A Rust folder counts as one module among its
neighbours, and the files in it may use what its `mod.rs` defines, which is how one type spans files.
"""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import takewhile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FOLDERS = [path.parent for top in ("crates", "web") for path in (ROOT / top).rglob("Cargo.toml")]
CRATES = [folder / "src" for folder in FOLDERS]
PACKAGES = [path.parent for path in ROOT.glob("crates/*/python/*/__init__.py")]


def rust_paths(tree):
    """Spells a `use` tree out: `a::{b, c}` is `("a", "b")` and `("a", "c")`."""
    while group := re.search(r"([\w:]+)\{([^{}]*)\}", tree):
        members = ",".join(group[1] + member.strip() for member in group[2].split(",") if member.strip())
        tree = tree.replace(group[0], members)
    return [tuple(path.split(" as ")[0].strip().split("::")) for path in tree.split(",")]


def rust_imports(source):
    """Yields each module of a crate with each module that defines something that it names."""
    code = {}
    for file in source.rglob("*.rs"):
        module = tuple(part for part in file.relative_to(source).with_suffix("").parts if part != "mod")
        text = re.sub(r"//.*", "", re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", file.read_text())[0])
        if file.name != "tests.rs":
            code[() if module in [("lib",), ("main",)] else module] = text
    uses = {
        module: [path for tree in re.findall(r"\buse ([^;\"]+);", text) for path in rust_paths(tree)]
        for module, text in code.items()
    }

    def owner(module, path, seen=()):
        first, rest = path[0], path[1:]
        named = {"crate": (), "super": module[:-1], "self": module}.get(first, (*module, first))
        if named in code:
            return owner(named, rest, seen) if rest else named
        passed_on = [use for use in uses[module] if use[-1] == first != "*" and (module, use) not in seen]
        return owner(module, passed_on[0], (*seen, (module, passed_on[0]))) if passed_on else module

    for module, text in code.items():
        inline = [tuple(path.split("::")) for path in re.findall(r"\b(?:crate|super)(?:::\w+)+", text)]
        yield from ((module, owner(module, path)) for path in uses[module] + inline)


def python_imports(package):
    for file in package.glob("[!_]*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                yield from (((file.stem,), (node.module or alias.name,)) for alias in node.names)


def find_cycle(imports):
    graph = defaultdict(set)
    for user, used in imports:
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(user, used, strict=False))
        depth = len(list(shared)) + 1
        if min(len(user), len(used)) >= depth:
            graph["::".join(user[:depth])].add("::".join(used[:depth]))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]


@pytest.mark.parametrize("folder", CRATES + PACKAGES, ids=lambda folder: str(folder.relative_to(ROOT)))
def test_no_modules_import_each_other(folder):
    assert find_cycle(rust_imports(folder) if folder in CRATES else python_imports(folder)) is None


def test_a_cycle_is_found_behind_a_name_that_is_passed_on(tmp_path):
    files = {"lib.rs": "pub use b::Item;", "a.rs": "use crate::{Item, other};", "b.rs": "super::a::call();"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert set(find_cycle(rust_imports(tmp_path))) == {"a", "b"}
