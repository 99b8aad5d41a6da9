"""The package's root, which lists each name for lazy loading and again for type checkers."""

import ast
import inspect

import csrbm


def test_type_checkers_see_the_names_that_load_lazily():
    nodes = ast.walk(ast.parse(inspect.getsource(csrbm)))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    seen = {name.asname: node.module for node in imports for name in node.names if name.asname}
    assert seen == {name: f"csrbm.{module}" for name, module in csrbm._MODULES.items()}
