"""Imports every module of the package that the argument names."""

import importlib
import pkgutil
import sys

package = importlib.import_module(sys.argv[1])
for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
    # The parts of `config` can only be loaded through it.
    if ".config." not in module.name:
        # Pulumi's SDKs load a module only when something is asked of it.
        dir(importlib.import_module(module.name))
