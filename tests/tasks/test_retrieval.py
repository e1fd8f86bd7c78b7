import math
import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from synvec import api
from synvec.errors import SynvecError
from synvec.tasks.bootstrap import as_arrays, resampled_scores
from synvec.tasks.lexical import bm25
from synvec.tasks.retrieval import Retrieval, _cosines, measure
from tests.tasks.making import make_task, random_vectors, vectors_of, write, write_collection

VECTORS = vectors_of({"cat": [1, 0], "kitten": [3, 1], "dog": [1, 1], "car": [0, 1]})
DOCUMENTS = {1: {"title": "Cat", "text": ""}, 2: "kitten", "3": "dog", "d4": "car", 5: "zzz"}
QUERIES = {1: "cat", 2: "car", 3: "zzz"}


def run(folder, split="all", documents=DOCUMENTS, queries=QUERIES, **qrels):
    write_collection(folder, documents, queries, **qrels)
    return make_task("retrieval", path=folder, split=split).run(VECTORS)


def plain_measure(scores, grades):
    def dcg(gains):
        return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10]))

    retrieved = [(-x, grades.get(i, 0)) for i, x in enumerate(scores) if x > -math.inf]
    gains = [gain for _, gain in sorted(retrieved)]
    recalls = [np.count_nonzero(gains[:depth]) / len(grades) for depth in (10, 100)]
    return [dcg(gains) / dcg(sorted(grades.values(), reverse=True)), *recalls]


def test_the_measures_equal_those_of_a_full_sort():
    random = np.random.default_rng(0)
    for _ in range(200):
        size = random.integers(1, 200)
        scores = random.choice([-np.inf, *range(random.integers(1, 60))], size)
        grades = {i: random.integers(1, 4) for i in random.integers(size, size=size // 4 + 1)}
        assert measure(scores, grades) == pytest.approx(plain_measure(scores, grades))


def test_bm25_equals_its_formula():
    documents = ["a b b c", "b", "c c c d a e", "", "e d"]
    counts = [Counter(document.split() or [""]) for document in documents]
    mean_length = np.mean([own.total() for own in counts])

    def plain(word, own):
        n = sum(word in other for other in counts)
        idf = math.log(1 + (len(counts) - n + 0.5) / (n + 0.5))
        return idf * own[word] / (own[word] + 1.2 * (0.25 + 0.75 * own.total() / mean_length))

    queries = ["A, b!", "c c z", "z"]
    for words, found in zip(("ab", "ccz", "z"), bm25(queries, documents), strict=True):
        wanted = [sum(plain(word, own) for word in words) or -math.inf for own in counts]
        assert found.tolist() == pytest.approx(wanted)


def test_grades_are_gains_and_those_below_one_gain_nothing(tmp_path):
    result = run(tmp_path, test=[(1, 1, -1), (1, 2, 1), (1, 3, 0), (1, "d4", 3), (2, 3, 0)])
    ndcg = (1 / math.log2(3) + 3 / math.log2(5)) / (3 + 1 / math.log2(3))
    assert result.items["hits"] == pytest.approx([ndcg, 0])
    assert (result.score, result.metrics["recall_at_10"]) == pytest.approx((ndcg / 2, 0.5))
    assert "without a relevant document" in result.notes[0]
    assert resampled_scores([as_arrays(result.items)]).max() == pytest.approx(ndcg)


def test_a_query_or_a_document_without_a_known_word_is_a_miss(tmp_path):
    result = run(tmp_path, test=[(1, 1, 1), (2, 5, 1), (3, 5, 1)])
    assert (result.items["hits"], result.covered, result.total) == ([1, 0, 0], 2, 3)
    assert result.metrics["document_coverage"] == 0.8
    assert result.metrics["baseline"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("relevant", [0, 10])
def test_a_tie_does_not_flatter(tmp_path, relevant):
    result = run(tmp_path, documents=dict.fromkeys(range(11), "cat dog"), test=[(1, relevant, 1)])
    assert (result.score, result.metrics["baseline"], result.metrics["recall_at_100"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("sizes", "totals"),
    [
        ({"test": 7}, [7, 4, 3]),
        ({"dev": 6, "train": 2}, [6, 3, 3]),
        ({"test": 3, "train": 8}, [3, 8, 3]),
        ({"test": 3, "dev": 5, "train": 8}, [3, 5, 3]),
    ],
)
def test_the_splits_follow_the_files_of_judgements(tmp_path, sizes, totals):
    queries = {i: f"cat {i}" for i in range(8)}
    qrels = {name: [(i, 1, 1) for i in range(size)] for name, size in sizes.items()}
    found = [run(tmp_path, split, queries=queries, **qrels) for split in ("all", "dev", "test")]
    assert [result.total for result in found] == totals


def test_the_order_of_lines_and_the_form_of_the_judgements_change_nothing(tmp_path):
    first = run(tmp_path, test=[(1, 2, 1), (2, 3, 2)])
    for text in ("2,3,2.0\r\n\r\n1,2,1\r\n", "by;Score;doc_id;qid\nAl;2;3;2\n;1;2;1"):
        write(tmp_path / "qrels" / "test.tsv", text)
        assert run(tmp_path, documents=dict(reversed(DOCUMENTS.items()))) == first


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("qrels/test.tsv", "1\t1\t1\n1\t77\t1", "test.tsv, line 2.*no document with the id '77'"),
        ("qrels/dev.tsv", "9\t1\t1", "dev.tsv, line 1.*no query with the id '9'"),
        ("qrels/test.tsv", "1\t1\t1\n1\t2\tyes", "line 2.*numeric grade"),
        ("qrels/test.tsv", "1 0 1 1", "line 1.*numeric grade"),
        ("qrels/test.tsv", "1\t1\t1\n1\t1\t2", "line 2.*another grade"),
        ("qrels/test.tsv", "query-id\tcorpus-id\tscore", "too few queries"),
        ("corpus.jsonl", '{"_id": 1, "text": ""}\n{"_id": "1", "text": ""}', "line 2.*'1' too"),
        ("corpus.jsonl", '{"_id": 1, "body": "cat"}', 'line 1.*"_id" and "text"'),
        ("queries.jsonl", '{"_id": 1, "te', "queries.jsonl, line 1.*not one whole JSON"),
    ],
)
def test_a_bad_collection_is_refused(tmp_path, file, text, message):
    write_collection(tmp_path, DOCUMENTS, QUERIES, test=[(1, 1, 1)])
    write(tmp_path / file, text)
    with pytest.raises(SynvecError, match=message):
        make_task("retrieval", path=tmp_path).prepare()


def test_a_folder_of_another_layout_is_refused_before_training(tmp_path):
    keys = "task=[retrieval]", f"task.retrieval.path={tmp_path}", f"output_dir={tmp_path}"
    with pytest.raises(SynvecError, match="BEIR's layout"):
        api.train("corpus=toy", *keys)
    assert not list(tmp_path.rglob("run.json"))


def test_memory_does_not_grow_with_queries_times_documents():
    rows = np.random.default_rng(0).standard_normal((2000, 4), np.float32)
    tracemalloc.start()
    n_scores = sum(map(len, _cosines(rows, rows)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (n_scores, peak < n_scores) == (2000**2, True)


def test_jobs_share_the_baseline_and_the_summary_and_report_show_it(tmp_path, monkeypatch, capsys):
    folder = write_collection(tmp_path / "beir", DOCUMENTS, QUERIES, test=[(1, 1, 1), (2, 3, 1)])
    out = f"output_dir={tmp_path / 'out'}"
    for seed in range(2):
        random_vectors(VECTORS.words, seed=seed).save(tmp_path / f"v{seed}")
        keys = f"vectors={tmp_path / f'v{seed}'}", f"task.retrieval.path={folder}", "logger=csv"
        api.run("evaluate", "task=[retrieval]", *keys, out)
        assert "BM25 0.500" in capsys.readouterr().out
        monkeypatch.setattr(Retrieval, "score_baseline", None)
    api.run("compare", out, f"out={tmp_path / 'report'}")
    assert capsys.readouterr().out.count("BM25 0.500") == 2  # above the scores, and in the answer
    shown = {f.suffix for f in (tmp_path / "report").glob("*.*") if "BM25 0.500" in f.read_text()}
    assert shown == {".html", ".md", ".tex"}
    assert pd.read_csv(tmp_path / "report" / "results.csv").baseline.tolist() == [0.5, 0.5]
