"""Reading a collection for retrieval in BEIR's layout: documents, queries and judgements."""

from itertools import compress
from pathlib import Path
from unicodedata import normalize

from synvec.disk.cells import NUMBER, as_text
from synvec.disk.table_reader import json_record
from synvec.disk.text import read_lines
from synvec.errors import SynvecError
from synvec.tasks.datasets.catalogue import stored_copy
from synvec.tasks.datasets.columns import as_number, matching, word_table
from synvec.tasks.datasets.data_files import Encoding, files_by_split, visible_files
from synvec.tasks.datasets.hash_split import choose_file, in_split

_COLUMNS = "q(uery)? ?id|query", "(corpus|doc(ument)?) ?id", "score|relevance|grade"

Grades = dict[int, float]  # of one query's relevant documents, by their numbers from 0


def read_collection(
    folder: Path, split: str, encoding: Encoding, key: str
) -> tuple[list[str], list[str], list[Grades]]:
    """Return the documents, and the split's queries with their grades, in the order of the ids."""
    corpus_file = stored_copy(folder / "corpus.jsonl")
    queries_file = stored_copy(folder / "queries.jsonl")
    if not (corpus_file and queries_file and (folder / "qrels").is_dir()):
        raise SynvecError(
            f"{folder} is not a folder in BEIR's layout. Set {key}.path to one that holds "
            "corpus.jsonl, queries.jsonl and qrels/test.tsv."
        )
    documents = _read_texts(corpus_file, encoding)
    queries = _read_texts(queries_file, encoding)
    numbers = {document: number for number, document in enumerate(sorted(documents))}
    judgements = {
        name: _read_judgements(file, queries, numbers, encoding, key)
        for name, file in files_by_split(visible_files(folder / "qrels"), key).items()
    }
    chosen, part = choose_file(judgements, split)
    judged = sorted(judgements[chosen])
    asked = list(compress(judged, in_split(part, [queries[query] for query in judged])))
    if not asked:
        raise SynvecError(f"{folder / 'qrels'} judges too few queries for {key}.split={split}.")
    return (
        [documents[document] for document in numbers],
        [queries[query] for query in asked],
        [{n: grade for n, grade in judgements[chosen][q].items() if grade > 0} for q in asked],
    )


def _read_texts(path: Path, encoding: Encoding) -> dict[str, str]:
    """Return each text by its id, after its title if it has one."""
    texts = {}
    for number, line in enumerate(read_lines(path, encoding.name, encoding.key), 1):
        if not line.strip():
            continue
        try:
            record = json_record(line)
            name = as_text(record.get("_id"))
            if not name or "text" not in record:
                raise ValueError('the line needs the keys "_id" and "text"')
            if name in texts:
                raise ValueError(f"an earlier line has the id {name!r} too")
        except ValueError as problem:
            raise SynvecError(f"{path}, line {number}: {problem}.") from problem
        texts[name] = normalize("NFC", as_text([record.get("title"), record["text"]]))
    return texts


def _read_judgements(
    path: Path, queries: dict[str, str], numbers: dict[str, int], encoding: Encoding, key: str
) -> dict[str, Grades]:
    """Return the grades that each query's documents were given, relevant or not."""
    table = word_table(path, encoding.lines(path), lambda row: matching(row, _COLUMNS[0]), key, 3)
    named = [column for name in _COLUMNS for column in matching(table.header, name)]
    judgements: dict[str, Grades] = {}
    for row in table.rows():
        cells = list(map(row.at, named)) if len(named) == 3 else row.filled
        if len(cells) != 3 or not NUMBER.fullmatch(cells[2]):
            raise table.error(row, "expected a query's id, a document's id and a numeric grade.")
        query, document, written = cells
        if query not in queries:
            raise table.error(row, f"queries.jsonl has no query with the id {query!r}.")
        if document not in numbers:
            raise table.error(row, f"corpus.jsonl has no document with the id {document!r}.")
        grade = as_number(written)
        if judgements.setdefault(query, {}).setdefault(numbers[document], grade) != grade:
            raise table.error(row, "an earlier line gives this pair another grade.")
    return judgements
