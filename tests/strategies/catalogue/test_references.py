"""ruff and mypy see a reference in its module, but it runs without that."""

import builtins
import inspect
import subprocess
import sys
from importlib import import_module
from pkgutil import iter_modules
from symtable import symtable

from strategies.catalogue import OPERATORS, references
from strategies.model.source import inlined

MODULES = [import_module(each.name) for each in iter_modules(references.__path__, f"{references.__name__}.")]
REFERENCES = [function for module in MODULES for _, function in inspect.getmembers(module, inspect.isfunction)]


def globals_used_in(scope):
    used = {each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced()}
    return used.union(*map(globals_used_in, scope.get_children()))


def undefined_names(function):
    module = symtable("\n".join(step.format() for step in inlined(function).steps), function.__name__, "exec")
    return globals_used_in(module) - {*module.get_identifiers(), *vars(builtins), "np", "torch"}


def test_a_reference_needs_only_numpy_and_pytorch():
    assert {each.__name__: names for each in REFERENCES if (names := undefined_names(each))} == {}
    assert undefined_names(test_no_reference_hides_a_tensor_or_another_reference) == {"OPERATORS", "REFERENCES"}


def test_no_reference_hides_a_tensor_or_another_reference():
    names = [each.__name__ for each in REFERENCES]
    tensors = {name for op in OPERATORS.values() for name, given in op.parameters.types.items() if given.roles}
    assert [name for name in names if name in tensors or names.count(name) > 1] == []


def test_importing_them_imports_no_framework():
    code = (
        f"import sys, {', '.join(each.__name__ for each in MODULES)}; print({{'paddle', 'torch'}} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
