import pandas as pd
import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.ratings import PairTable

PAIRS = [("cat", "dog", 7.5), ("nan", "1990", 0), ("café", "#tea", -2.25), ("#up", "down", 3)]
SAVED = {
    "tabs": "cat\tdog\t7.5\nnan\t1990\t0\ncafé\t#tea\t-2.25\n#up\tdown\t3",
    "spaces": "# Words 2024\ncat  dog 7.5 \nnan 1990 0\ncafé #tea -2.25\n#up down 3\n",
    "excel": "\ufeffsep=;\r\nA;B;Mean;\r\ncat;dog;7,5;\r\n;;;\r\nnan;1990;0;\r\n"
    "café;#tea;−2,25;\r\n#up;down;3;\r\n",
    "title": "Ratings from 2024\n\nWord 1, Word 2, Score\n-, -, -\n"
    "cat, dog, 7.5\nnan, 1990, 0\n"
    "café, #tea, -2.25\n#up, down, 3\n",
    "quotes": '"cat","dog","7,5"\nnan,1990,0\ncafé,#tea,"-2,25"\n#up,down,3\n',
    "quotes in a title": 'My "best" pairs\n"cat","dog",7.5\n"nan","1990",0\n"café","#tea",-2.25\n'
    '"#up","down",3\n',
    "index": ",word1,word2,sim\n0,cat,dog,7.5\n1,nan,1990,0\n2,café,#tea,-2.25\n3,#up,down,3\n",
    "score first": "7.5\tcat\tdog\n0\tnan\t1990\n-2.25\tcafé\t#tea\n3\t#up\tdown\n",
    "named": "word1,pos1,word2,pos2,score\ncat,n,dog,n,7.5\nnan,n,1990,n,0\ncafé,n,#tea,n,-2.25\n"
    "#up,a,down,a,3\n",
    "named in another order": "n;Mean;W2;W1\n9;7.5;dog;cat\n9;0;1990;nan\n9;-2.25;#tea;café\n"
    "9;3;down;#up\n",
    "a number in a name": "word1\tword2\tSimLex-999\ncat\tdog\t7.5\nnan\t1990\t0\n"
    "café\t#tea\t-2.25\n#up\tdown\t3",
    "pandas": ",0,1,2\n0,cat,dog,7.5\n1,nan,1990,0\n2,café,#tea,-2.25\n3,#up,down,3\n",
    "json lines": "".join(f'{{"s": {r}, "a": "{a}", "b": "{b}"}}\n' for a, b, r in PAIRS),
    "index and unknown names": ",eins,zwei,Wert\n0,cat,dog,7.5\n1,nan,1990,0\n2,café,#tea,-2.25\n"
    "3,#up,down,3\n",
    "spaces and decimal commas": "cat dog 7,5\nnan 1990 0,0\ncafé #tea -2,25\n#up down 3,0\n",
}


def read(tmp_path, text, words=None, column=None):
    (tmp_path / "pairs.txt").write_text(text, "utf-8", newline="")
    return PairTable("word", words, column).read(tmp_path / "pairs.txt")


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_pairs(tmp_path, form):
    assert read(tmp_path, SAVED[form])[0] == PAIRS


def test_parquet_gives_the_same_pairs(tmp_path):
    pd.DataFrame(PAIRS, index=[5, 3, 9, 1], columns=list("xyz")).to_parquet(tmp_path / "pairs")
    assert PairTable().read(tmp_path / "pairs")[0] == PAIRS


@pytest.mark.parametrize("word", ["new\nyork", "new\tyork"])
def test_a_quoted_word_may_hold_a_line_end_or_the_delimiter(tmp_path, word):
    assert read(tmp_path, f'"{word}"\tcity\t7\nc\td\t1\n')[0][0] == (word, "city", 7)


def test_keys_come_before_names_and_the_choice_is_told(tmp_path):
    text = "w1 w2 c sd mean\nx y p 0.5 7\nx z p 0.1 2\n"
    pairs, notes = read(tmp_path, text)
    assert (pairs, notes[1]) == (
        [("x", "y", 7), ("x", "z", 2)],
        "Columns 1 and 2 are rated by column 5.",
    )
    assert "line 1" in notes[0]
    for words, column in ((["c", "W2"], "sd"), ([3, 2], 4)):
        assert read(tmp_path, text, words=words, column=column)[0][0] == ("p", "y", 0.5)
    with pytest.raises(SynvecError, match=r"'score'.*w1, w2, c, sd, mean.*task.column"):
        read(tmp_path, text, column="score")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("cat\tdog\n", "no row that can be read.*two words and a rating"),
        ("a,b,1\nc,d,n/a\ne,f,2\n", "line 2.*number in column 3"),
        ("a,b,1\nc,d,inf\ne,f,2\n", "line 2.*number in column 3"),
        ("a,b,1\nc,,3\ne,f,2\n", "line 2.*words in columns 1 and 2"),
        ("w1,w2,score\na,b,n/a\nc,d,1\n", "line 2.*number in column 3"),
        ("a,b,\nc,d,1\ne,f,2\n", "line 1.*number in column 3"),
        ("a,b,n/a\nc,d,1\ne,f,2\n", "line 1.*number in column 3"),
        ("love,n,sex,n,6\ncat,n,dog,n,7\n", "love,n,sex,n,6.*task.column"),
        ("pos,one,two,score\nnoun,cat,dog,7\n", "pos, one, two, score.*task.words"),
        ("w1,w2,Ann,Bob\nlove,sex,6.5,5\ncat,dog,7,8\n", "task.column"),
        ('{"a": "x", "b": "y", "s": 1}\n[1]\n', "line 2.*not a JSON object"),
        ("w1,w2,score\na,b,about 6.5\nc,d,1\n", "line 2.*number in column 3"),
        ("w1,w2,n,similarity,relatedness\nlove,sex,9,6.5,5\n", "task.column"),
        ("a\tb\tc\t7\nc\td\t1\ne\tf\t2\n", "line 1.*number in column 3"),
        ("a,b,7\nc,d,7,35\n", "line 2.*decimal comma"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, text, message):
    with pytest.raises(SynvecError, match=f"pairs.txt.*{message}"):
        read(tmp_path, text)
