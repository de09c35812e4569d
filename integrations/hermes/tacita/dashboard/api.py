"""Hermes loads this file alone, outside any package, and looks for `router` in it."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

_package = ModuleSpec("tacita_dashboard", None, is_package=True)
_package.submodule_search_locations = [str(Path(__file__).parents[1])]
sys.modules[_package.name] = module_from_spec(_package)

router = import_module(f"{_package.name}.panel").router
