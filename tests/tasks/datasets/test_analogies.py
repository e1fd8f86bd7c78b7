import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.analogies import read_analogies
from tests.tasks.making import write

SECTIONS = {
    "cities": [(("Athens", ("Greece",)), ("Oslo", ("Norway",)))],
    "plurals": [(("a", ("as",)), ("cow", ("cows", "kine"))), (("a", ("as",)), ("b", ("bs",)))],
}
SAVED = {
    "google": ": cities\nAthens Greece Oslo Norway\n: plurals\na as cow cows/kine\na as b bs\n",
    "excel": "\ufeffMy analogies;;;\r\nWord 1;Word 2;Word 3;Word 4\r\n: cities;;;\r\n"
    "Athens;Greece;Oslo;Norway\r\n;;;\r\n: plurals;;;\r\na;as;cow;cows//kine\r\na;as;b;bs\r\n",
    "named columns": "d,c,b,a,remark\n: cities\nNorway,Oslo,Greece,Athens,ok\n: plurals\n"
    "cows/kine,cow,as,a,\nbs,b,as,a,ok\n",
    "section column": "category,a,b,c,d\ncities,Athens,Greece,Oslo,Norway\n"
    "plurals,a,as,cow,cows/kine\nplurals,a,as,b,bs\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_questions(tmp_path, form):
    relations, _ = read_analogies(write(tmp_path / "q.txt", SAVED[form]))
    assert {relation.name: relation.questions() for relation in relations} == SECTIONS


@pytest.mark.parametrize("heading", ["w1 w2\n", "Pairs of my own\nword answer\n"])
def test_a_header_is_no_pair_and_a_smiley_no_section(tmp_path, heading):
    [relation], _ = read_analogies(write(tmp_path / "p.txt", heading + ":-) :-(\nup down\n"))
    assert relation.pairs() == [(":-)", (":-(",)), ("up", ("down",))]


def test_msrs_two_files_are_aligned(tmp_path):
    write(tmp_path / "x.questions", "Athens Greece Oslo\na as cow\na as b\n")
    write(tmp_path / "x.answers", "cities Norway\nplurals cows/kine\nplurals bs\n")
    assert {r.name: r.questions() for r in read_analogies(tmp_path)[0]} == SECTIONS
    write(tmp_path / "x.answers", "cities Norway\n")
    with pytest.raises(SynvecError, match=r"has 3 rows and .* has 1"):
        read_analogies(tmp_path)


def test_questions_and_pairs_turn_into_each_other(tmp_path):
    [asked], _ = read_analogies(write(tmp_path / "q.txt", "a b c x\nc y a b\n"))
    assert asked.pairs() == [("a", ("b",)), ("c", ("x", "y"))]
    [listed], _ = read_analogies(write(tmp_path / "p.txt", "word,answer\na,b\nc,x/y\n"))
    assert listed.questions() == [tuple(asked.pairs()), tuple(asked.pairs()[::-1])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "is empty"),
        ("p q r\n", "p q r.*four words"),
        (": s\np q r s\np q r\np q s t\n", "line 3.*expected 4 words"),
        ("p\tq\nr\t/\n", "line 2.*expected 2 words"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, text, message):
    with pytest.raises(SynvecError, match=f"q.txt.*{message}"):
        read_analogies(write(tmp_path / "q.txt", text))
