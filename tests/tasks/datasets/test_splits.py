import pytest

from synvec.errors import SynvecError
from synvec.tasks.datasets.splits import SplitReader
from tests.tasks.making import write

WORDS, TAGS = ["#", '"', ",", "word"], ["B-X", "O", "O", "B-Y"]
SAVED = {  # a heading, and one sentence
    "spaces": ("-DOCSTART- -X- O\n\n", '# N B-X\n" N O\n, N O\nword N B-Y\n\n'),
    "comments": (
        "# my own data\n\n",
        '# sent_id = 24\n# newpar\n# id 7\n# from the web\n# text = # " , word\n'
        '# N N B-X\n" N N O\n, N N O\nword N N B-Y\n\n',
    ),
    "tabs and comments": ("", '#id=3\n# id 5\tdomain=en\n#\tB-X\n"\tO\n,\tO\nword\tB-Y\n\n'),
    "tabs": ("", '#\tB-X\n"\tO\n,\tO\nword\tB-Y\n\t\n'),
    "excel tabs": ("\ufeff", '#\tB-X\r\n""""\tO\r\n","\tO\r\nword\tB-Y\r\n\t\r\n'),
    "commas": ("My tagged words,\n,\nToken,Tag\n", '#,B-X\n"""",O\n",",O\nword,B-Y\n,\n'),
    "named columns": ("tag;word;remark\n", 'B-X;#;ok\nO;"""";\nO;,;ok\nB-Y;word;ok\n\n'),
    "numbered": ("", '1;#;B-X\n2;"""";O\n3;,;O\n4;word;B-Y\n\n'),
    "sentence ids": ("Sentence #,Word,Tag\n", 'S,#,B-X\n,"""",O\n,",",O\n,word,B-Y\n'),
}
CONLLU = """# text = don't _
1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tdo\tdo\tAUX\tVBP\t_\t0\troot\t_\t_
2\tn't\tnot\tPART\tRB\t_\t1\tadvmod\t_\t_
2.1\tgo\tgo\tVERB\tVB\t_\t_\t_\t_\t_
3\t_\t_\tPUNCT\tNFP\t_\t1\tpunct\t_\t_

"""
TREE = "( (S \n    (NP-SBJ (-NONE- *) (NNP {}) )\n    (-LRB- -LRB-) (CD 1\\/2) (. .) ))\n"


def sentences(path, **keywords):
    return SplitReader(**keywords).read(path)[0]


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_sentences(tmp_path, form):
    heading, sentence = SAVED[form]
    splits = sentences(write(tmp_path / "tags.txt", heading + sentence * 10))
    assert [len(split) for split in splits.values()] == [7, 1, 2]
    assert all(s[:2] == (WORDS, TAGS) for split in splits.values() for s in split)


def test_the_tags_column_can_be_named(tmp_path):
    path = write(tmp_path / "tags.csv", "word,case,tag\n" + "a,nom,X\nb,acc,Y\n\n" * 10)
    assert sentences(path)["test"][0].tags == ["X", "Y"]
    assert sentences(path, column="case")["test"][0].tags == ["nom", "acc"]


def test_tags_before_their_words_name_the_key(tmp_path):
    path = write(tmp_path / "tags.txt", "O the\nO blue\nB-X owl\n\n" * 10)
    with pytest.raises(SynvecError, match=r"more different tags.*task.column"):
        sentences(path)
    assert sentences(path, column=1)["test"][0][:2] == (["the", "blue", "owl"], ["O", "O", "B-X"])


def test_a_column_of_sentiment_numbers_no_sentences(tmp_path):
    path = write(tmp_path / "tags.csv", "word,sentiment,tag\n" + "a,good,X\nb,bad,Y\n\n" * 10)
    assert sentences(path)["test"][0].words == ["a", "b"]


def test_a_quotation_mark_may_be_both_a_word_and_its_tag(tmp_path):
    path = write(tmp_path / "tags.tsv", '"\t"\tO\nowl\tNN\tB-X\n"\t"\tO\n\n' * 10)
    assert sentences(path, column=2)["test"][0][:2] == (['"', "owl", '"'], ['"', "NN", '"'])


def test_conllu_gives_syntactic_words_with_either_tag(tmp_path):
    path = write(tmp_path / "bank.conllu", CONLLU * 10)
    assert sentences(path)["test"][0].tags == ["VBP", "RB", "NFP"]
    assert sentences(path, column="upos", trees=True)["test"][0] == (
        ["do", "n't", "_"],
        ["AUX", "PART", "PUNCT"],
        [0, 1, 1],
        ["root", "advmod", "punct"],
        [False, False, True],
    )


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("\t", "  ", "10 columns with tabs"),
        ("\t_\t_\n", "\n", "this one has 8"),
        ("_\n", "_\tO\n", "this one has 11"),
        ("\n\n", "\n", "blank line missing"),
    ],
)
def test_a_dialect_of_conllu_is_refused_and_not_read_as_a_table(tmp_path, old, new, problem):
    with pytest.raises(SynvecError, match=problem):
        sentences(write(tmp_path / "other", CONLLU.replace(old, new) * 10))


@pytest.mark.parametrize(
    "names",
    [
        ("eng.train", "eng.testa", "eng.testb"),
        ("train.txt", "valid.txt", "test.txt"),
        ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"),
        ("train/contest.txt", "dev/a.txt", "test/strain.txt"),
    ],
)
def test_splits_are_found_by_name(tmp_path, names):
    write(tmp_path / "README.txt", "All about the training data")
    for index, name in enumerate(names):
        write(tmp_path / name, f"w{index} X\n")
    assert [split[0].words for split in sentences(tmp_path).values()] == [["w0"], ["w1"], ["w2"]]


def test_the_penn_treebank_is_split_by_section(tmp_path):
    for section in ("00", "18", "19", "21", "22", "24"):
        write(tmp_path / f"mrg/wsj/{section}/wsj_{section}01.mrg", "\n" + TREE.format(section) * 2)
        write(tmp_path / f"pos/wsj/{section}/wsj_{section}01.pos", "the/DT same/JJ text/NN")
    splits = sentences(tmp_path, sections={"train": [0, 18], "dev": [19, 21], "test": [22, 24]})
    firsts = [[sentence.words[0] for sentence in split[::2]] for split in splits.values()]
    assert firsts == [["00", "18"], ["19", "21"], ["22", "24"]]
    assert splits["test"][0][:2] == (["22", "(", "1/2", "."], ["NNP", "-LRB-", "CD", "."])


def test_a_converted_penn_treebank_leaves_other_sections_out(tmp_path):
    for section in ("01", "02", "22", "23", "24"):
        rows = f"1\t{section}\t_\t_\tCD\t_\t0\troot\t_\t_\n2\t.\t_\t_\t.\t_\t1\tpunct\t_\t_\n"
        write(tmp_path / f"wsj_{section}.conllx", rows)
    sections = {"train": [2, 21], "dev": [22, 22], "test": [23, 23]}
    splits = sentences(tmp_path, sections=sections, trees=True)
    assert [[s.words[0] for s in split] for split in splits.values()] == [["02"], ["22"], ["23"]]
    assert splits["test"][0].is_punctuation == [False, True]


@pytest.mark.parametrize(
    ("text", "keywords", "message"),
    [
        ("", {}, "is empty"),
        ("a X\nb\nc X\n", {}, "line 2.*expected 2 columns"),
        ("a X\nb c X\nc X\n", {}, "line 2.*expected 2 columns"),
        ("a X\nb Y\n", {}, "holds 1 sentence"),
        ("a X\nb Y\n", {"column": 5}, "line 1.*tag in 5"),
        ("a X\nb Y\n", {"column": "upos"}, "'upos'.*task.column"),
        (CONLLU.replace("\n2\t", "\n5\t"), {}, "line 4.*where 2 is due"),
        (CONLLU.replace("\t1\tpunct", "\t9\tpunct"), {"trees": True}, "line 6.*HEAD '9' is out of"),
        (CONLLU.replace("\t0\troot", "\t2\troot"), {"trees": True}, "line 3.*on a cycle"),
        (CONLLU.replace("\t1\tpunct", "\t3\tpunct"), {}, "line 6.*word 3 is on a cycle"),
        ("1\ta\t_\tX\tX\t_\t_\t_\t_\t_\n", {"trees": True}, "line 1.*needs gold trees"),
        ('{"tokens": ["a"], "tags": ["X"]}\n', {}, "JSON Lines.*a word and its tag"),
        (CONLLU, {"column": "lemma"}, "no tags in column lemma"),
        (CONLLU, {"column": 6}, "no tags in column 6"),
        (TREE[:-3], {}, "line 3: the file ends inside a tree"),
    ],
)
def test_a_bad_file_is_refused_with_line_and_cause(tmp_path, text, keywords, message):
    with pytest.raises(SynvecError, match=f"bad.txt.*{message}"):
        sentences(write(tmp_path / "bad.txt", text), **keywords)


def test_a_folder_without_a_test_file_is_refused(tmp_path):
    write(tmp_path / "train.txt", "a X\n")
    write(tmp_path / "dev.txt", "a X\n")
    with pytest.raises(SynvecError, match="holds no test sentences"):
        sentences(tmp_path)
