"""A key that changes when the result of a call could, and at no other time.

The library's code counts by its modules and their imports. A chapter's own function counts by its
compiled code and by every name that it reads, so an edit elsewhere in the chapter leaves it alone.
"""

import dis
import inspect
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd

import latent_intentions
from latent_intentions.report.dependencies import code_digest, is_installed, public_modules
from latent_intentions.report.fingerprint import digest

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")


def cache_key(value: Any) -> str:
    """A digest of data, and of any code within it."""
    reader = _Reader()
    return digest(reader.describe(value), code_digest(reader.modules))


class _Reader:
    """Turns a value into plain tuples, and notes the `modules` of the code that it meets."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._code_seen: set[Any] = set()

    def describe(self, value: Any) -> Any:
        match value:
            case None | int() | float() | str() | bytes():
                return repr(value)
            case np.ndarray() if value.dtype != object:
                # Equal arrays can pickle differently, so they are keyed by their bytes.
                return joblib.hash(value.tobytes()), value.dtype.str, value.shape
            case pd.DataFrame() | pd.Series() | pd.Index():
                # Equal tables can pickle differently, so they are keyed by their cells.
                frame = pd.DataFrame(value)
                cells = joblib.hash(pd.util.hash_pandas_object(frame).to_numpy())
                return type(value).__name__, repr(list(frame.dtypes.items())), cells
            case Mapping():
                return "mapping", [self.describe(item) for item in value.items()]
            case list() | tuple():
                return self.describe(type(value)), [self.describe(item) for item in value]
            case set() | frozenset():
                return "set", sorted(repr(self.describe(item)) for item in value)
            case partial():
                return self.describe((value.func, value.args, value.keywords))
            case MethodType():
                return self.describe((value.__func__, value.__self__))
            case property():
                return self.describe(value.fget)
            case cached_property():
                return self.describe(value.func)
            case ModuleType():
                self.modules.add(value.__name__)
                return value.__name__
            case CodeType():
                return value.co_code, value.co_names, self.describe(value.co_consts)
            case FunctionType() | type():
                return self._definition(value)
            case _ if hasattr(value, "__wrapped__"):
                return self.describe(value.__wrapped__)
            case _ if is_dataclass(value):
                members = [getattr(value, field.name) for field in fields(value)]
                return self.describe((type(value), members))
        return self.describe(type(value)), joblib.hash(value)

    def _definition(self, value: Any) -> Any:
        name = value.__module__, value.__qualname__
        if value in self._code_seen:
            return name
        self._code_seen.add(value)
        if not is_installed(value.__module__):
            describe = self._own_class if isinstance(value, type) else self._own_function
            return name, describe(value)
        self.modules.add(value.__module__)
        if inspect.isfunction(value) and "<" in value.__qualname__:
            # A lambda or a closure is not identified by its name.
            return name, self.describe((value.__code__, inspect.getclosurevars(value).nonlocals))
        return name

    def _own_class(self, kind: Any) -> Any:
        members = {
            name: member
            for name, member in vars(kind).items()
            if inspect.isfunction(member) or not name.startswith(("__", "_abc"))
        }
        return self.describe((kind.__bases__, members))

    def _own_function(self, function: Any) -> Any:
        function = inspect.unwrap(function)
        steps = _instructions(function.__code__)
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        loaded = sorted({step.argval for step in steps if step.opname in _LOADS})
        read = {name: function.__globals__[name] for name in loaded if name in function.__globals__}
        self.modules |= {step.argval for step in steps if step.opname == "IMPORT_NAME"}
        if any(item is latent_intentions for item in read.values()):
            self.modules |= {public_modules()[name] for name in names if name in public_modules()}
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        defaults = function.__defaults__, function.__kwdefaults__
        return self.describe((function.__code__, defaults, enclosed, read))


def _instructions(code: CodeType) -> list[dis.Instruction]:
    """The steps of some code, and of the functions within it."""
    steps = list(dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            steps += _instructions(constant)
    return steps
