import pytest

from synvec.api import run
from synvec.corpus.parsers.shards import finished_shards
from synvec.errors import SynvecError
from synvec.vectors.word_vectors import WordVectors
from tests.corpus.parsers.samples import SENTENCES, SHARD_WORDS, read_trees, read_words
from tests.forking import forked

pytestmark = pytest.mark.slow


@pytest.fixture
def settings(tmp_path, stanza_parser):
    (tmp_path / "text").mkdir()
    (tmp_path / "text/a.txt").write_text("".join(f"{' '.join(s)}\n" for s in SENTENCES))
    return [
        "corpus=text",
        f"corpus.path={tmp_path / 'text'}",
        f"parser.model_dir={stanza_parser.model_dir}",
        "parser.download=false",
        f"parser.shard_words={SHARD_WORDS}",
        f"output_dir={tmp_path / 'outputs'}",
        "threads=1",
    ]


def test_a_multirun_shares_the_shards(settings, tmp_path):
    parts = [f"out={tmp_path / 'parsed'}", "parts=2", "part=range(2)"]
    done = forked("parse", "-m", *settings, *parts, cwd=tmp_path)
    assert done.returncode == 0 and "2 of 3 shards are parsed" in done.stderr
    assert read_words(tmp_path / "parsed") == SENTENCES


def test_the_conllu_reader_takes_the_shards_even_an_empty_one(settings, tmp_path, capsys):
    (tmp_path / "text/0.txt").write_text("overlong " * SHARD_WORDS)
    run("parse", *settings, f"out={tmp_path / 'parsed'}")
    assert len(finished_shards(tmp_path / "parsed")) == 4
    parsed = ["corpus=conllu", f"corpus.path={tmp_path / 'parsed'}", "corpus.min_count=1"]
    run("contexts", *parsed, "context=deps", "representation=unbound", *settings[-2:])
    tree = read_trees(tmp_path / "parsed")[0]
    word, head = tree[0][1], tree[int(tree[0][6]) - 1][1]
    assert f"{word}\t{head}".lower() in capsys.readouterr().out.splitlines()


def test_one_command_goes_from_raw_text_to_dependency_vectors(settings, tmp_path, batches):
    training = [*settings, "context=deps", "model.dim=8", "model.epochs=1", "task=[]", "logger=csv"]
    run("train", *training, "corpus.min_count=1")
    [directory] = (tmp_path / "outputs/runs").glob("[!.]*")
    assert set(WordVectors.load(directory).words) == {w.lower() for s in SENTENCES for w in s}
    run("train", *training, "corpus.min_count=2", "corpus.lowercase=false")
    assert len(batches) == 3  # one for each shard: the second run parsed nothing


def test_stanza_gets_text_without_spaces_as_it_is(settings, tmp_path):
    text = "农夫把信寄给了医生。"
    (tmp_path / "text/a.txt").write_text(f"{text}\r\n{text}", "utf-16")
    run("parse", *settings, "parser.tokenize=true", f"out={tmp_path / 'parsed'}")
    assert "".join(map("".join, read_words(tmp_path / "parsed"))) == 2 * text


def test_spacy_is_chosen_by_name(settings, spacy_parser, tmp_path):
    chosen = ["parser=spacy", f"parser.model={spacy_parser.model}"]
    run("parse", *settings[:2], *settings[-2:], *chosen, f"out={tmp_path / 'parsed'}")
    assert read_words(tmp_path / "parsed") == SENTENCES


def test_shards_may_not_be_written_into_the_corpus(settings, tmp_path):
    with pytest.raises(SynvecError, match=r"inside corpus\.path"):
        run("parse", *settings, f"out={tmp_path / 'text/parsed'}")
