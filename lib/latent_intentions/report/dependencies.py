"""Which of the library's modules, and which other packages, a piece of code rests on.

Imports are read from the source, so nothing is loaded to find out.
"""

import ast
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from latent_intentions.report.fingerprint import digest, digest_files
from latent_intentions.report.paths import LIBRARY

PACKAGE = "latent_intentions"
_DRAWING = f"{PACKAGE}.drawing"
_PRESENTING = (_DRAWING, f"{PACKAGE}.report")


def code_digest(modules: Iterable[str], *, with_plots: bool = False) -> str:
    """A digest of these modules and all that they import. Another package counts by its version.

    A method imports drawing code only in `.plot()`, so that import is followed only `with_plots`.
    """
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module in reached:
            continue
        reached.add(module)
        draws = with_plots or module.startswith(_PRESENTING)
        waiting += [name for name in _imports_of(module) if draws or not name.startswith(_DRAWING)]
    return digest(sorted({_state_of(module) for module in reached}))


def imports_in(tree: ast.AST, package: str = PACKAGE) -> set[str]:
    """The modules that some code imports, asks `require` for, or reaches as `li.name`."""
    modules = set()
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                modules |= {alias.name for alias in names}
            case ast.ImportFrom(names=names):
                modules |= {_module_of(node, alias.name, package) for alias in names}
            case ast.Call(func=ast.Name(id="require"), args=[ast.Constant(value=str(name))]):
                modules.add(name)
            case ast.Attribute(value=ast.Name(id="li"), attr=name):
                modules.add(public_modules().get(name, PACKAGE))
    return modules


def is_installed(module: str | None) -> bool:
    """Whether a module is the library's, Python's or another package's, and so not a notebook."""
    package = (module or "").partition(".")[0]
    return package == PACKAGE or package in sys.stdlib_module_names or package in _distributions()


@cache
def public_modules() -> dict[str, str]:
    """The module behind each name of `li`."""
    stub = ast.parse((LIBRARY / "__init__.pyi").read_bytes())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    return {
        alias.name: _module_of(node, alias.name, PACKAGE)
        for node in imports
        for alias in node.names
    }


def _module_of(statement: ast.ImportFrom, name: str, package: str) -> str:
    source = statement.module or ""
    if statement.level:
        source = f"{package}.{source}".rstrip(".")
    elif source == PACKAGE and name in public_modules():
        return public_modules()[name]
    return f"{source}.{name}" if _file_of(f"{source}.{name}") else source


def _file_of(module: str) -> Path | None:
    """The source of one of the library's modules, and None for any other."""
    package, *parts = module.split(".")
    if package != PACKAGE or not parts:
        return None
    path = LIBRARY.joinpath(*parts)
    candidates = path.with_suffix(".py"), path / "__init__.pyi", path / "__init__.py"
    return next((file for file in candidates if file.exists()), None)


@cache
def _imports_of(module: str) -> set[str]:
    file = _file_of(module)
    return imports_in(_syntax(file), module) if file else set()


@cache
def _state_of(module: str) -> str:
    file = _file_of(module)
    if file is None:
        return _versions(module.partition(".")[0])
    code = ast.dump(_syntax(file))
    assets = [path for path in sorted(file.parent.glob("*.*")) if path.name in code]
    return digest(module, code, *map(digest_files, assets))


@cache
def _syntax(file: Path) -> ast.Module:
    """A module's code without its comments and docstrings, which change no result."""
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) else node.body
    return tree


@cache
def _versions(package: str) -> str:
    """The versions of a package and of those that it needs, as PyMC needs PyTensor."""
    if package == PACKAGE or package in sys.stdlib_module_names:
        return sys.version
    names = set(_distributions().get(package, []))
    for name in sorted(names):
        needs = map(Requirement, metadata.requires(name) or [])
        names |= {need.name for need in needs if need.marker is None}
    return repr([(name, metadata.version(name)) for name in sorted(names)])


_distributions = cache(metadata.packages_distributions)
