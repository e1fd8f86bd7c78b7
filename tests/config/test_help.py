import re
import shlex

import pytest
from omegaconf import OmegaConf

from synvec.cli import COMMANDS
from synvec.config.building import flattened
from synvec.config.composing import invoke
from synvec.config.help import command_help
from synvec.config.multiruns import jobs_of
from synvec.config.quoting import keep_as_typed
from synvec.vectors.export import FORMATS


def help_of(command):
    return command_help(command, COMMANDS[command])


@pytest.mark.parametrize("command", COMMANDS)
def test_each_key_is_the_commands_and_has_a_comment_and_each_example_composes(command):
    config, invocation = invoke(command, [])
    known = {*flattened(OmegaConf.to_container(config)), *config, *invocation.choices, "task"}
    comments = dict(re.findall(r"(?m)^  ([\w.]+)=\S+ *(.*)", help_of(command)))
    assert comments and comments.keys() <= known | {"experiment"}
    examples = re.findall(rf"(?m)^  synvec {command} (?:-m )?(.*)", help_of(command))
    for example in examples:
        invoke(command, jobs_of(keep_as_typed(shlex.split(example)))[0])
    assert examples and all(comments.values())


def test_export_lists_its_formats_and_nothing_of_training():
    words = set(re.findall(r"\w+", help_of("export")))
    assert words >= set(FORMATS) and not words & {"parser", "optimizer", "hydra"}


def test_a_commands_own_default_replaces_a_shared_one():
    assert re.findall(r"postprocess.subwords=(\w+) +(\w+ \w+)", help_of("combine")) == [
        ("true", "true fits")
    ]
