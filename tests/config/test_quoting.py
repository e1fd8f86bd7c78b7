import pytest
from hydra.errors import OverrideParseException
from hypothesis import given
from hypothesis import strategies as st

from synvec import SynvecError
from synvec.config.composing import compose
from synvec.config.quoting import keep_as_typed, literal, parsed
from tests.support import command

PATHS = ["2024_06", "007", "1.50", "1e3", "True", "nan", "向量.txt", "dim=2.txt", "my file (1).txt"]
PATHS += ["l'été", "a/[ab]*.txt", 'a"b', "x#1&y;z", "~/v.txt", "C:\\été\\a", "best:men", "متجهات"]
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


def read(argument):
    """Return what Hydra makes of an override: a value, or a tuple of the values of a sweep."""
    override = parsed(*keep_as_typed([argument]))
    if override.is_sweep_override():
        return tuple(getattr(value, "text", value) for value in override.sweep_iterator())
    return override.value()


@pytest.mark.parametrize("path", PATHS)
def test_a_path_stays_as_typed_alone_in_a_sweep_and_in_a_list(path):
    assert read(f"+task.men.path={path}") == path
    assert read(f"out=a.txt,{path}") == ("a.txt", path)
    assert read(f"runs=[{path},a.txt]") == [path, "a.txt"]


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("words=[1.50,1_000,null,TRUE,été,don't,l'eau]", "1.50 1_000 null TRUE été don't l'eau"),
        ("words=[狐, 007 ,\"a,b\",'1.0',:),c++,'s,n't]", "狐 007 a,b 1.0 :) c++ 's n't"),
        ("where=[model=gsg,men>0.3]", "model=gsg men>0.3"),
        ("model.pretrain=[model=sgns]", "model=sgns"),
    ],
)
def test_the_items_of_a_list_stay_as_typed(argument, value):
    assert read(argument) == value.split()


@pytest.mark.parametrize("key", ["logger.group", "model.name", "corpus.field", "task.own.label"])
def test_a_name_stays_as_typed(key):
    names = ["2024_06", "1.50", "True", "情感"]
    assert [read(f"{key}={name}") for name in names] == names


def test_a_column_may_be_a_number_and_a_path_in_a_sweep_may_be_null():
    assert read("task.own.label=2") == 2
    assert read("model.init_from=null,2_0") == (None, "2_0")


@pytest.mark.parametrize("argument", RIGHT)
def test_what_hydra_reads_rightly_is_left_alone(argument):
    assert keep_as_typed([argument]) == [argument]


@pytest.mark.parametrize(
    "argument",
    ["words=[a,b", "out=[old] x.txt", "corpus.path=choice(a,2_0)", "words=[a],[1.50]", "out=é\\,b"],
)
def test_text_that_is_in_doubt_gets_advice_on_quotes(argument):
    with pytest.raises(SynvecError, match="put each word or path in quotes"):
        read(argument)


@pytest.mark.parametrize("argument", ["task=[ws353", "seed=range(1,3", "+x={a:é}"])
def test_another_slip_is_left_for_hydra_to_refuse(argument):
    with pytest.raises(OverrideParseException):
        read(argument)


@given(st.text("aé向1_. ='\"\\,[]()#", min_size=1))
def test_a_literal_reads_back_and_is_not_quoted_again(text):
    assert read(f"out={literal(text)}") == text
    assert read(f"x={literal([text, 1e-5, None, True])}") == [text, 1e-5, None, True]


def test_only_a_bare_path_is_interpolated():
    def composed(argument):
        return compose("neighbors", keep_as_typed(keep_as_typed([argument])))

    assert composed("vectors=${seed}.txt").vectors == "1.txt"
    assert list(composed("words=[${seed},a]").words) == ["${seed}", "a"]
    for text in ["${x}.txt", "a\\${x}"]:
        assert composed(f"vectors={literal(text)}").vectors == text


def test_on_the_command_line(tmp_path):
    (tmp_path / "向量=2.txt").write_text("1.50 1 0\n1.5 0 1\nnear 1 .1\n")
    command("export", "vectors=向量=2.txt", "out=2024_06", cwd=tmp_path)
    done = command("neighbors", "vectors=2024_06", "words=[1.50]", cwd=tmp_path)
    assert done.stdout.startswith("1.50: near")
