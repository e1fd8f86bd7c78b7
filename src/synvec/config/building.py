"""Turn the nodes of a config into plain settings and into objects."""

import inspect
from functools import partial
from typing import Any

import hydra
from omegaconf import OmegaConf

from synvec.errors import SynvecError, described

_HYDRAS_KEYS = ("_target_", "_args_", "_partial_", "_convert_", "_recursive_")


def settings(node: Any) -> Any:
    """Return a node as plain data, less the `_shared_` keys that its `_target_` does not take."""
    if OmegaConf.is_config(node):
        node = OmegaConf.to_container(node, resolve=True, throw_on_missing=True)
    if not isinstance(node, dict):
        return node
    unused = {"_shared_", *node.get("_shared_", ())}
    if "_shared_" in node:
        unused -= parameters_of(target_of(node)).keys()
    return {key: settings(value) for key, value in node.items() if key not in unused}


def build(node: Any, **extra: Any) -> Any:
    """Call the node's `_target_` with its settings and `extra`.

    Hydra's `instantiate` would resolve the values again, and so a `${x}` in a file's name.
    """
    given = settings(node)
    keywords = {key: _built(value) for key, value in given.items() if key not in _HYDRAS_KEYS}
    construct = partial(target_of(given), *_built(given.get("_args_", [])), **keywords | extra)
    try:
        return construct if given.get("_partial_") else construct()
    except TypeError as error:
        is_inside = described(error) != str(error) and "__init__()" not in str(error)
        if is_inside or ("keyword" not in str(error) and "required" not in str(error)):
            raise
        raise SynvecError(f"The settings do not suit {given['_target_']}: {error}.") from error


def target_of(node: Any) -> Any:
    """Import the class or function that a node names in `_target_`."""
    try:
        return hydra.utils.get_object(str(node["_target_"]))
    except (ImportError, ValueError) as error:
        cause = described(error.__cause__ or error)
        message = f"Cannot import _target_ {node['_target_']} ({cause})."
        if "line" not in cause:  # so the module was not even found
            message += " Is its folder on PYTHONPATH, or in import_path?"
        raise SynvecError(message) from error


def parameters_of(target: Any) -> dict[str, inspect.Parameter]:
    """Return a class's parameters, with those of the ancestors that it passes `**keywords` to."""
    constructors = [target]
    if inspect.isclass(target):
        constructors = [kind.__init__ for kind in target.__mro__]  # type: ignore[misc]
    found: dict[str, inspect.Parameter] = {}
    for function in constructors:
        parameters = inspect.signature(function).parameters
        found = dict(parameters) | found
        if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            break
    return found


def flattened(tree: Any, prefix: str = "") -> dict[str, Any]:
    """Turn nested dictionaries into one, with dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def _built(value: Any) -> Any:
    if isinstance(value, list):
        return [_built(item) for item in value]
    if not isinstance(value, dict):
        return value
    return build(value) if "_target_" in value else {k: _built(x) for k, x in value.items()}
