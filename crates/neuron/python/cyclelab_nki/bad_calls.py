"""Turns Python's own errors into the package's, where a kernel has called one of its functions wrongly."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable
from typing import Any

from .errors import KINDS, KernelError, Unsupported
from .recording import OWN_FOLDERS

# Python's own errors quote the name of an operand's class. `None` and functions are the kernel's own matter.
_OWN_CLASS = re.compile(f"'({'|'.join(KINDS.keys() - {'NoneType', 'function'})})'")


def _signature(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    names = ", ".join(it.name if it.default is it.empty else f"{it.name}=…" for it in parameters)
    return f"`{function.__name__}({names})`"


def check_call(kernel: Callable[..., Any], signature: inspect.Signature, args: Any, keywords: Any) -> None:
    try:
        signature.bind(*args, **keywords)
    except TypeError as error:
        message = f"the inputs do not fit `{kernel.__name__}`: {error}"
        raise KernelError("wrong-inputs", message, f"It is called as {_signature(kernel)}.") from None


def _own_function(name: str) -> Callable[..., Any] | None:
    names = [f"{package}.{part}" for package in ("nki", "neuronxcc.nki") for part in ("isa", "language")]
    modules = map(sys.modules.get, names)
    found = (vars(module).get(name) for module in modules if module)
    return next((it for it in found if inspect.isfunction(it)), None)


def _usage(function: Callable[..., Any] | None, otherwise: str) -> str:
    return f"It is called as {_signature(function)}." if function else otherwise


def explained(error: Exception) -> Exception:
    """An error in the kernel's own Python is given back as it is."""
    if isinstance(error, KernelError):
        return error
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    inside = []
    while frames and frames[-1].f_code.co_filename.startswith(OWN_FOLDERS):
        inside.append(frames.pop())
    # A decorator's wrapper is a nested function, whose name tells nothing.
    inside = [frame for frame in inside if not frame.f_code.co_flags & inspect.CO_NESTED]
    call = re.match(r"(?:[\w<>.]+\.)?(\w+)\(\) (.*)", str(error))
    function = call and _own_function(call[1])
    if call and (function or call[1] in ("mod_alloc", "ap")) and not inside:
        usage = _usage(function, "The reference gives its arguments.")
        keyword = re.match(r"got an unexpected keyword argument '(\w+)'", call[2])
        what = keyword and f"the argument `{keyword[1]}` of `{call[1]}`"
        found = Unsupported(what, usage) if what else KernelError("bad-call", f"`{call[1]}` {call[2]}", usage)
    elif isinstance(error, TypeError) and (kind := _OWN_CLASS.search(str(error))):
        given, hint = KINDS[kind[1]]
        found = KernelError("bad-call", f"this cannot be done with {given}", hint)
    elif inside and frames:
        name = inside[-1].f_code.co_name
        function = _own_function(name)
        what = f"`{name}`" if function else "this operation"
        usage = _usage(function, "Check each operand's kind and shape.")
        found = KernelError("bad-call", f"{what} cannot take these arguments ({error})", usage)
    else:
        return error
    return found.with_traceback(error.__traceback__)
