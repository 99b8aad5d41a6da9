"""Which class a name in a file stands for.

A file can name csrbm's own classes, and subclasses of them that the program has already defined.
No name in a file leads to an import of anything else.
"""

import inspect
import sys
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from csrbm.core.settings import Settings, is_built_in
from csrbm.estimators.files.archive import ModelFileError


def built_in(name: str) -> type | None:
    # Through the package's lazy names: an import here would make each model depend on all others.
    package = import_module("csrbm")
    found = getattr(package, name) if name in package.__all__ else Settings.registry.get(name)
    return found if isinstance(found, type) and is_built_in(found) else None


def reference_to(cls: type) -> dict[str, Any]:
    return {"class": cls.__name__, "module": None if is_built_in(cls) else cls.__module__}


def _subclasses(root: type) -> Iterator[type]:
    cls: type
    for cls in root.__subclasses__():
        yield cls
        yield from _subclasses(cls)


def _is_current(cls: type) -> bool:
    """False for a class that has since been defined again, as notebooks do."""
    module = sys.modules.get(cls.__module__)
    return cls is getattr(module, cls.__name__, Settings.registry.get(cls.__name__))


def _takes(cls: type, parameters: Collection[str]) -> bool:
    return set(parameters) <= inspect.signature(cls).parameters.keys()


def _missing(name: str, module: str | None) -> ModelFileError:
    return ModelFileError(
        f"it needs the class {name}{f' of the module {module}' if module else ''}. If that is your "
        f"own, import it first, or pass it as load(path, classes=[{name}])"
    )


@dataclass
class Classes:
    given: Collection[type] = ()  # by the caller. These come before all others of their name.

    def _given(self, name: str, root: type) -> list[type]:
        return [cls for cls in self.given if cls.__name__ == name and issubclass(cls, root)]

    def _users(self, name: str, root: type) -> list[type]:
        """The likeliest comes last."""
        found = [cls for cls in _subclasses(root) if cls.__name__ == name and not is_built_in(cls)]
        return sorted(found, key=_is_current)

    def find(self, name: str, module: str | None, root: type) -> type:
        """The subclass of `root` that `reference_to` described."""
        if module is None:
            if (cls := built_in(name)) and issubclass(cls, root):
                return cls
            raise _missing(name, module)
        given, users = self._given(name, root), self._users(name, root)
        for candidates in (given, users):
            if same_module := [cls for cls in candidates if cls.__module__ == module]:
                return same_module[-1]
            # A script is __main__ when it runs, and has its own name when it is imported.
            moved = given or [cls for cls in candidates if "__main__" in (module, cls.__module__)]
            if len({cls.__module__ for cls in moved}) == 1:
                return moved[-1]
        raise _missing(name, module)

    def find_by_name(self, name: str, parameters: Collection[str], root: type) -> type:
        """For format 1, which gives no module."""
        if given := self._given(name, root):
            return given[-1]
        users = [cls for cls in self._users(name, root) if _takes(cls, parameters)]
        ours = built_in(name)
        if ours is None or not issubclass(ours, root):
            if not users:
                raise _missing(name, None)
            return users[-1]
        if users and not _takes(ours, parameters):
            return users[-1]
        if users:
            warnings.warn(
                f"This file does not say whether its {name} is csrbm's or the one in "
                f"{users[-1].__module__}, and csrbm's is used. To choose, pass the class as "
                f"load(path, classes=[{name}]).",
                stacklevel=2,
            )
        return ours
