"""Hydra parses forty config files for each job, which is a tenth of all the tests' time."""

import pickle

from hydra._internal.config_repository import ConfigRepository
from hydra.core.object_type import ObjectType

from synvec.config.composing import CONF

_load, _parsed = ConfigRepository.load_config, {}


def parse_each_file_once():
    """Only the package's files and Hydra's own, which no test changes."""
    ConfigRepository.load_config = _load_once


def _load_once(repository, config_path):
    source = repository._find_object_source(config_path, ObjectType.CONFIG)
    if source is None or source.path not in (str(CONF), "hydra.conf", ""):
        return _load(repository, config_path)
    if (key := (source.provider, source.path, config_path)) not in _parsed:
        _parsed[key] = pickle.dumps(_load(repository, config_path))
    return pickle.loads(_parsed[key])
