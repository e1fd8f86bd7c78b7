"""Hydra parses and merges 25 config files for each job, which took a quarter of the tests' time.

Here it does each once, unless a test brings config folders of its own, whose files may change.
"""

import pickle

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import ConfigRepository

from synvec.config.composing import CONF

_UNCHANGING = {str(CONF), "hydra.conf", ""}  # the last is Hydra's store of dataclasses
_parse, _merge = ConfigRepository.load_config, ConfigLoaderImpl._compose_config_from_defaults_list
_done = {}


def compose_from_memory():
    ConfigRepository.load_config = _parse_once
    ConfigLoaderImpl._compose_config_from_defaults_list = _merge_once


def _parse_once(repository, config_path):
    return _once(repository, config_path, lambda: _parse(repository, config_path))


def _merge_once(loader, defaults, repo):
    return _once(repo, repr(defaults), lambda: _merge(loader, defaults, repo))


def _once(repository, key, compute):
    paths = tuple(source.path for source in repository.get_sources())
    if not _UNCHANGING.issuperset(paths):
        return compute()
    if (paths, key) not in _done:
        _done[paths, key] = pickle.dumps(compute())
    return pickle.loads(_done[paths, key])
