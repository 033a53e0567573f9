"""Sets the interpreter up for one solution, and puts it back, since in the page it runs the next one too."""

import contextlib
import importlib.util
import linecache
import os
import random
import sys
import tempfile
import traceback
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, SourceFileLoader
from types import CodeType, FrameType, ModuleType
from typing import Any, ClassVar

_RUNTIME = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")


def _is_stand_in(name: str, places: list[str]) -> bool:
    """Whether a module is one of ours that solutions import, and so may have changed."""
    package = name.split(".")[0]
    is_ours = any(place.startswith(_RUNTIME) and "site-packages" not in place for place in places)
    return is_ours and package != __package__ and not package.endswith("_driver")


class Workspace(contextlib.ExitStack):
    class Loader(SourceFileLoader):
        """Compiles from source every time, since a cached `.pyc` can outlive an edit."""

        # Text to use in place of what is on disk, by path.
        overrides: ClassVar[dict[str, str]] = {}

        def get_code(self, fullname: str | None) -> CodeType:
            override = self.overrides.get(self.path)
            source = self.get_data(self.path) if override is None else override
            code = compile(source, self.path, "exec", dont_inherit=True)
            # So that whatever looks up a line finds the text that ran.
            text = source if isinstance(source, str) else importlib.util.decode_source(source)
            lines = [f"{line}\n" for line in text.split("\n")]
            linecache.cache[self.path] = (len(text), None, lines, self.path)
            return code

    def __init__(self, request: dict[str, Any]) -> None:
        super().__init__()
        self._request = request
        self._root = os.path.join(os.path.realpath(request["folder"]), "")
        self.entry = self.path(request["entry"])
        self.env_read: set[str] = set()

    def name_of(self, path: str) -> str | None:
        """The name in the project of one of the user's own files, else `None`."""
        if not path.startswith(self._root) or "site-packages" in path:
            return None
        return os.path.relpath(path, self._root).replace(os.sep, "/")

    def own_lines(self, frame: FrameType | None) -> list[tuple[str, int]]:
        """Where a frame and its callers are in the user's own files, the innermost first."""
        stack = traceback.walk_stack(frame) if frame else ()
        lines = ((self.name_of(caller.f_code.co_filename), line or 1) for caller, line in stack)
        return list(dict.fromkeys((name, line) for name, line in lines if name))

    def load_entry(self, name: str) -> ModuleType:
        """Runs the first file as the module `name`. Its script code runs only if that is `__main__`."""
        loader = self.Loader(name, self.entry)
        spec = importlib.util.spec_from_file_location(name, self.entry, loader=loader)
        assert spec
        module = importlib.util.module_from_spec(spec)
        # A file inside a package may import its neighbours by relative names.
        folder = os.path.dirname(self.entry)
        package: list[str] = []
        while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
            folder, part = os.path.split(folder)
            package.insert(0, part)
        if package:
            sys.path.append(folder)
            spec.name = ".".join([*package, name])
            module.__package__ = spec.parent
        if name == "__main__":
            self.callback(sys.modules.__setitem__, name, sys.modules[name])
            sys.modules[name] = module
        for alias in (name, os.path.splitext(os.path.basename(self.entry))[0]):
            sys.modules.setdefault(alias, module)
        exec(loader.get_code(name), vars(module))
        return module

    def __enter__(self) -> "Workspace":
        request, packages = self._request, self.enter_context(tempfile.TemporaryDirectory())
        self.callback(
            self._restore, list(sys.path), list(sys.path_hooks), os.getcwd(), dict(os.environ), packages
        )
        self.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        for wheel in request["wheels"]:
            # A damaged wheel shows as the module that is then missing.
            with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(self.path(wheel)) as archive:
                archive.extractall(packages)
        self.Loader.overrides = {self.path(name): text for name, text in request["overrides"].items()}
        # The original repository's tests import a solution with their own folder on the path.
        home = os.path.dirname(self.entry)
        sys.path[:0] = [home, self._root, os.path.join(home, "tests"), packages]
        sys.path_hooks.insert(0, self._find_own_modules)
        sys.path_importer_cache.clear()
        sys.argv, sys.dont_write_bytecode = [self.entry], True
        os.chdir(home)
        os.environ.update(request["env"])
        self._record_env_reads()
        random.seed(0)
        return self

    def path(self, name: str) -> str:
        """Where the project's file or folder of this name lies."""
        return os.path.normpath(os.path.join(self._root, name))

    def _find_own_modules(self, folder: str) -> FileFinder:
        folder = os.path.abspath(folder)
        if not os.path.isdir(folder) or self.name_of(os.path.join(folder, "")) is None:
            raise ImportError
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (self.Loader, [".py"]))

    def _record_env_reads(self) -> None:
        plain = type(os.environ)

        def read(environ: Any, name: str) -> str:
            caller: FrameType | None = sys._getframe(1)
            while (
                caller
                and caller.f_code.co_name in ("get", "getenv", "__contains__")
                and caller.f_code.co_filename.startswith("<")
            ):
                caller = caller.f_back
            if caller and self.name_of(caller.f_code.co_filename):
                self.env_read.add(name)
            return plain.__getitem__(environ, name)

        os.environ.__class__ = type(plain.__name__, (plain,), {"__getitem__": read})
        self.callback(setattr, os.environ, "__class__", plain)

    def _restore(
        self, path: list[str], hooks: list[Any], folder: str, environ: dict[str, str], packages: str
    ) -> None:
        def is_the_solutions(name: str, module: Any) -> bool:
            names = getattr(module, "__dict__", {})
            with contextlib.suppress(Exception):
                places = [names.get("__file__") or "", *names.get("__path__", ())]
                is_own = any(place.startswith((self._root, packages)) for place in places)
                return is_own or _is_stand_in(name, places)
            return True

        for name in [name for name, module in list(sys.modules.items()) if is_the_solutions(name, module)]:
            del sys.modules[name]
        sys.path[:], sys.path_hooks[:] = path, hooks
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environ)
