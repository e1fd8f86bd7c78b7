"""A digest of a user's class or object, so that nothing made before an edit is reused after it.

It is taken from the code that is loaded and not from files, which a notebook may lack or be behind.
"""

import dis
import sys
import sysconfig
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from synvec.disk.store import digest, digest_files

_KNOWN_BY_NAME = ("synvec", "torch", "pytorch_lightning")
_LIBRARIES = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
_first_seen: dict[int, tuple[object, str]] = {}  # by id, with the object so that the id stays its


def code_digest(thing: Any) -> str | None:
    """Of a class or function and all of the user's that it uses; None for ours and Lightning's."""
    package = thing.__module__.partition(".")[0]
    return None if package in _KNOWN_BY_NAME else digest(_Describer(package).describe(thing))


def object_digest(thing: object) -> str:
    """Of an object's class and all its attributes, private ones too."""
    describer = _Describer(type(thing).__module__.partition(".")[0])
    return digest(describer.describe([type(thing), vars(thing)]))


def import_folder(thing: Any) -> str | None:
    """The folder from which a user's class was imported, unless it is installed."""
    module = sys.modules[thing.__module__]
    if module.__name__.partition(".")[0] in _KNOWN_BY_NAME or _is_installed(module):
        return None
    depth = module.__name__.count(".") + hasattr(module, "__path__")
    file = getattr(module, "__file__", None)
    return file and str(Path(file).absolute().parents[depth])


def _is_installed(module: ModuleType | None) -> bool:
    if module is not None and module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or any(map(Path(file).is_relative_to, _LIBRARIES))


class _Describer:
    """Follows the user's code, and the `package` even if installed. Libraries' is only named."""

    def __init__(self, package: str) -> None:
        self._package, self._visited = package, dict[int, object]()

    def describe(self, thing: Any) -> Any:
        if thing is None or isinstance(thing, bool | int | float | str | bytes):
            return repr(thing)
        if isinstance(thing, tuple | list):
            return [self.describe(item) for item in thing]
        if isinstance(thing, set | frozenset):
            return [self.describe(item) for item in sorted(thing, key=repr)]
        if id(thing) in self._visited:
            return "again"
        self._visited[id(thing)] = thing
        return self._describe_object(thing)

    def _describe_object(self, thing: Any) -> Any:
        match thing:
            case dict():
                return self.describe(list(thing.items()))
            case type() | FunctionType() if not self._is_users(thing.__module__):
                return [thing.__qualname__, self.describe(vars(thing).get("__wrapped__"))]
            case type():
                return self.describe([thing.__name__, thing.__bases__, _members(thing)])
            case FunctionType():
                return self._describe_function(thing)
            case CodeType():
                return self.describe([thing.co_code, thing.co_names, thing.co_consts])
            case MethodType():
                return self.describe([thing.__func__, thing.__self__])
            case partial():
                return self.describe([thing.func, thing.args, thing.keywords])
            case ModuleType():
                return self._describe_module(thing.__name__)
        for inside in ("__wrapped__", "fget", "func"):  # of a decorator or a property
            if callable(function := getattr(thing, inside, None)):
                return self.describe(function)
        if self._is_users(type(thing).__module__) and hasattr(thing, "__dict__"):
            return self.describe([type(thing), vars(thing)])
        return _describe_value(thing)

    def _describe_function(self, function: FunctionType) -> Any:
        steps = _instructions(function.__code__)
        names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = [function.__globals__.get(name) for name in sorted(names)]
        imported = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
        enclosed = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                enclosed.append(cell.cell_contents)
        own = [function.__code__, function.__defaults__, function.__kwdefaults__, enclosed]
        return [
            self.describe(own),
            [self._describe_global(value, function.__module__) for value in used],
            [self._describe_module(name) for name in imported],
        ]

    def _describe_global(self, value: Any, module: str) -> Any:
        """A module's data counts as it first was, since its code may fill a cache as it runs."""
        if module == "__main__" or not isinstance(value, list | dict | set):
            return self.describe(value)
        if id(value) not in _first_seen:
            _first_seen[id(value)] = value, digest(_Describer(self._package).describe(value))
        return _first_seen[id(value)][1]

    def _describe_module(self, name: str) -> str:
        with suppress(ImportError, ValueError):
            spec = find_spec(name)
            if spec and spec.has_location and spec.origin and not name.startswith(_KNOWN_BY_NAME):
                file = Path(spec.origin)
                if name.startswith(self._package) or not any(map(file.is_relative_to, _LIBRARIES)):
                    return digest_files([file])
        return name

    def _is_users(self, module: str | None) -> bool:
        package = str(module).partition(".")[0]
        if package in _KNOWN_BY_NAME:
            return False
        return package == self._package or not _is_installed(sys.modules.get(str(module)))


def _members(kind: type) -> dict[str, Any]:
    """Without the data that Python itself keeps in a class."""
    return {
        name: member
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
    }


def _instructions(code: CodeType) -> list[dis.Instruction]:
    nested = (_instructions(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    return [*dis.get_instructions(code), *(step for steps in nested for step in steps)]


def _describe_value(thing: Any) -> str:
    import joblib

    try:  # a tensor would be pickled with its address
        return joblib.hash(thing.detach().cpu().numpy() if hasattr(thing, "detach") else thing)
    except Exception:  # such as a lock or an open file, which sets nothing
        return type(thing).__name__
