"""Digest a user's code, so that nothing made before an edit is reused after it.

A class in a file is known by the source of that file, and of the user's files that its import
statements name, in turn. Those statements are read rather than `sys.modules`, which differs from
process to process. What has no file, as in a notebook, is known by what it holds.
"""

import ast
import dis
import gc
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import joblib

from synvec.disk.store import digest, digest_files

_LIBRARY_FOLDERS = Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]
# Each module's source as it was first read, by the id of its spec, which a reload replaces.
# The spec is kept, so that no other object can get its id.
_first_read: dict[int, tuple[ModuleSpec, str]] = {}


def code_digest(kind: type) -> str | None:
    """Return a digest of a user's class, or None for one that is synvec's or installed."""
    return digest(_describe(kind, {})) if _is_users(kind) else None


def object_digest(thing: object) -> str:
    """Return a digest of an object's class and all its attributes, private ones too."""
    return digest(_describe([type(thing), vars(thing)], {}))


def import_folder(kind: type) -> str | None:
    """Return the folder from which a user's class was imported, if it has a file."""
    spec = _spec_of(kind)
    if spec is None or _is_library(spec):
        return None
    depth = spec.name.count(".") + bool(spec.submodule_search_locations)
    return str(Path(str(spec.origin)).absolute().parents[depth])


def _spec_of(thing: Any) -> ModuleSpec | None:
    """Return the spec of the module that defines a thing, or None for a notebook or a script."""
    if thing.__module__ == "__main__":
        return None
    return getattr(sys.modules.get(thing.__module__), "__spec__", None)


def _is_users(kind: type) -> bool:
    spec = _spec_of(kind)
    return spec is None or not _is_library(spec)


def _is_library(spec: ModuleSpec) -> bool:
    if not spec.has_location:  # it is built into Python, or is a folder without `__init__.py`
        return spec.origin is not None
    file = Path(str(spec.origin))
    is_installed = "site-packages" in file.parts or "dist-packages" in file.parts
    return is_installed or any(map(file.is_relative_to, _LIBRARY_FOLDERS))


def _users_modules(module: str, names: Sequence[str] = ()) -> Iterator[ModuleSpec]:
    """Yield the user's modules that `import module` runs, and submodules among the `names`."""
    package, *inner = module.split(".")
    waiting = [package]
    for name in waiting:
        try:
            spec = find_spec(name)
        except (ImportError, ValueError):  # the code may do without it
            continue
        if spec and not _is_library(spec):
            yield spec
            if spec.submodule_search_locations:
                waiting += [f"{name}.{child}" for child in [*inner, *names]]


def _sources(specs: Iterable[ModuleSpec]) -> list[str]:
    """Return the source of each of the user's modules, and of each that they import in turn."""
    sources: dict[str, str] = {}
    waiting = list(specs)
    for spec in waiting:
        if spec.name in sources or not spec.has_location or _is_library(spec):
            continue
        sources[spec.name] = _running_source(spec)
        for node in ast.walk(ast.parse(sources[spec.name])):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    waiting += _users_modules(alias.name)
            elif isinstance(node, ast.ImportFrom) and (spec.parent or not node.level):
                module = resolve_name("." * node.level + (node.module or ""), spec.parent)
                waiting += _users_modules(module, [alias.name for alias in node.names])
    return list(sources.values())


def _running_source(spec: ModuleSpec) -> str:
    """Return a module's source as it was imported, which is what runs even after an edit."""
    file = Path(str(spec.origin))
    if spec.name not in sys.modules:
        return _read(file)
    if id(spec) not in _first_read:
        source = _read(file)
        compiled = Path(spec.cached or file)  # an import brings this copy up to date
        was_edited = compiled.exists() and compiled.stat().st_mtime < file.stat().st_mtime
        if was_edited and not sys.dont_write_bytecode:
            source += _read(compiled)
        _first_read[id(spec)] = spec, source
    source = _first_read[id(spec)][1]
    # IPython's autoreload applies some edits without a reload, so either version may be running.
    if hasattr(sys, "ps1") and _read(file) != source:
        return source + _read(file)
    return source


def _read(file: Path) -> str:
    """Return a file's code without comments or layout. A compiled file gives its digest."""
    if file.suffix != ".py":
        return f"# {digest_files([file])}\n"
    return ast.unparse(ast.parse(file.read_bytes(), file)) + "\n"


def _describe(thing: Any, seen: dict[int, object]) -> Any:
    """Return plain data that changes with a value, and with the user's code that it holds."""
    if isinstance(thing, (int, float, str, bytes, NoneType)):
        return repr(thing)
    if isinstance(thing, (tuple, list)):
        return [_describe(item, seen) for item in thing]
    if id(thing) in seen:
        return "again"
    seen[id(thing)] = thing
    return _describe(_contents(thing), seen)


def _contents(thing: Any) -> Any:
    match thing:
        case dict():
            return list(thing.items())
        case set() | frozenset():
            return sorted(thing, key=repr)
        case type() | FunctionType():
            return thing.__qualname__, _definition(thing)
        case ModuleType():
            return thing.__name__, _sources(_users_modules(thing.__name__))
        case CellType() | MethodType() | partial() | property():
            return gc.get_referents(thing)
    for attribute in "__wrapped__", "func":  # of a decorator, or of a cached property
        if callable(getattr(thing, attribute, None)):
            return getattr(thing, attribute)
    if _is_users(type(thing)) and hasattr(thing, "__dict__"):
        return type(thing), vars(thing)
    try:  # a tensor would be pickled with its address
        return joblib.hash(thing.detach().cpu().numpy() if hasattr(thing, "detach") else thing)
    except Exception:  # such as a lock or an open file, which sets nothing
        return type(thing).__name__


def _definition(thing: Any) -> list[Any]:
    """Return the sources of a class or a function, and whatever it holds that they do not show."""
    spec = _spec_of(thing)
    sources = _sources([spec]) if spec else []
    if spec and "<" not in thing.__qualname__:  # it is no lambda, and not made by a function
        return sources
    if isinstance(thing, type):
        members = [
            (name, member)
            for name, member in vars(thing).items()
            if callable(member) or not name.startswith(("__", "_abc_"))  # Python's own data
        ]
        return [sources, members, thing.__bases__]
    body = list(_body(thing.__code__, {} if spec else thing.__globals__))
    return [sources, body, thing.__defaults__, thing.__kwdefaults__, thing.__closure__]


def _body(code: CodeType, variables: dict[str, Any]) -> Iterator[Any]:
    """Yield a function's compiled code, with the variables and the modules that it reads.

    Its source would not do, since Python keeps none for what is typed at its prompt.
    """
    yield code.co_code, code.co_names
    for constant in code.co_consts:
        yield list(_body(constant, variables)) if isinstance(constant, CodeType) else constant
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            yield _sources(_users_modules(step.argval, code.co_names))
        elif step.opname == "LOAD_GLOBAL":
            value = variables.get(step.argval)
            yield value
            if isinstance(value, ModuleType):  # as in `lab.helpers.scale`
                yield _sources(_users_modules(value.__name__, code.co_names))
