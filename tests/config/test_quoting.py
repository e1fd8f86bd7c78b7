import subprocess
import sys

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import OverrideParseException
from hypothesis import given
from hypothesis import strategies as st

from synvec.config.composing import compose
from synvec.config.quoting import keep_as_typed, literal


def read(*arguments):
    """What Hydra makes of an override: a value, or a tuple of the values of a sweep."""
    (override,) = OverridesParser.create().parse_overrides(keep_as_typed(arguments))
    if override.is_sweep_override():
        return tuple(getattr(value, "text", value) for value in override.sweep_iterator())
    return override.value()


PATHS = [
    "2024_06",
    "1.50",
    "1e3",
    "True",
    "nan",
    "向量.txt",
    "dim=2.txt",
    "my file (1).txt",
    "l'été",
]
PATHS += ["a/[ab]*.txt", "[old] x.txt", 'a"b', "x#1&y;z", "~/v.txt", "C:\\data\\été\\", "report(1)"]
PATHS += ["best:men", "{x}", "متجهات.vec"]
RIGHT = [
    "-m",
    "--config-dir=甲",
    "seed=1,2",
    "seed=range(3)",
    "optimizer.lr=1e-3",
    "out=",
    "task=[]",
]
RIGHT += ["corpus.path=null", "task=[men],[pos]", "corpus.digits=7", "task.similarity.words=[1,2]"]
RIGHT += ["~model.x=1", "out=a\\,b", 'words=["été"]', "out='2024_06'", "out=${oc.env:A,b}/x"]
RIGHT += ["+x={a:1,b:[2,3]}", "lr=tag(log, interval(0.01, 0.1))", 'text="a , b"', "runs=[a, b]"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("key", ["out", "+task.men.path"])
def test_a_path_stays_as_typed_alone_and_in_a_sweep(key, path):
    assert read(f"{key}={path}") == path
    assert read(f"{key}=a.txt,{path}") == ("a.txt", path)


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("words=[1.50,1_000,null,TRUE,été,don't,l'eau]", "1.50 1_000 null TRUE été don't l'eau"),
        ("words=[狐, 007 ,\"a,b\",'1.0',:),c++]", "狐 007 a,b 1.0 :) c++"),
        ("where=[model=gsg,men>0.3]", "model=gsg men>0.3"),
        ("model.pretrain=[model=sgns]", "model=sgns"),
    ],
)
def test_the_items_of_a_list_stay_as_typed(argument, value):
    assert read(argument) == value.split()


def test_other_text(tmp_path):
    assert read("text=Well, he said (twice) 1.50 .") == "Well, he said (twice) 1.50 ."
    assert read("task.classification.label=情感") == "情感"
    assert read("corpus.path=choice(甲.txt,2_0)") == ("甲.txt", "2_0")
    (file := tmp_path / "a,b.txt").touch()
    assert read(f"vectors={file}") == str(file)


@pytest.mark.parametrize("argument", RIGHT)
def test_what_hydra_reads_rightly_is_left_alone(argument):
    assert keep_as_typed([argument]) == [argument]


@pytest.mark.parametrize("argument", ["task=[ws353", "words=[a,b", "seed=range(3"])
def test_a_slip_is_still_refused(argument):
    with pytest.raises(OverrideParseException):
        read(argument)


@given(st.text("aé向1_. ='\"\\,[]()#", min_size=1))
def test_a_literal_reads_back_and_is_not_quoted_again(text):
    assert read(f"out={literal(text)}") == text
    assert read(f"x={literal([text, 1e-5, None, True])}") == [text, 1e-5, None, True]


def test_on_the_command_line(tmp_path):
    def synvec(*arguments):
        line = [sys.executable, "-m", "synvec", *arguments]
        return subprocess.check_output(line, cwd=tmp_path, text=True)

    (tmp_path / "向量=2.txt").write_text("1.50 1 0\n1.5 0 1\nnear 1 .1\n")
    synvec("export", "vectors=向量=2.txt", "out=2024_06")
    assert synvec("neighbors", "vectors=2024_06", "words=[1.50]").startswith("1.50: near")


@pytest.mark.parametrize("text", ["2024_06", "1.50", "007", "1e3", "nan", "True"])
@pytest.mark.parametrize(
    "key", ["logger.group", "logger.project", "model.name", "corpus.field", "space", "+x.filename"]
)
def test_a_name_stays_as_typed(key, text):
    assert read(f"{key}={text}") == text


def test_a_column_is_a_small_number_or_else_a_name():
    assert (read("task.own.label=2"), read("task.own.label=2024_06")) == (2, "2024_06")


@pytest.mark.parametrize("text", ["${x}.txt", "a\\${x}", "a b${x}"])
def test_a_brace_in_a_literal_is_no_interpolation(text):
    assert compose("export", keep_as_typed([f"out={literal(text)}"])).out == text


def test_a_path_may_interpolate_a_key_and_nothing_else():
    assert compose("export", keep_as_typed(["out=${x}-1.txt"])).out == "${x}-1.txt"
    assert compose("export", keep_as_typed(["out=${seed}.txt"])).out == "1.txt"
