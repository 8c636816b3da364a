"""A chapter's own functions, for the tests, benchmarks and validation studies that check them."""

import ast
from functools import cache
from types import ModuleType

from latent_intentions.report.paths import ROOT


@cache
def load_definitions(chapter: str) -> ModuleType:
    """The imports, functions, classes and CONSTANTS of a chapter, with none of its analysis run."""
    source = ROOT / "notebooks" / f"{chapter}.py"
    tree = ast.parse(source.read_bytes())
    tree.body = [statement for statement in tree.body if _is_definition(statement)]
    module = ModuleType(f"chapter_{chapter}")
    exec(compile(tree, source, "exec"), vars(module))
    return module


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return all(ast.unparse(target).isupper() for target in targets)
    return isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef)
