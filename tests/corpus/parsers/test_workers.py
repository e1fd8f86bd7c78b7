"""Shards and worker processes, under a parser that needs no model."""

import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from filelock import FileLock

from synvec.corpus.parsers.base import TreeParser
from synvec.corpus.parsers.pipeline import Word
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, written
from tests.corpus.parsers.samples import SENTENCES, SHARED_SETTINGS, Listed

HOLDS_A_LOCK = """
import sys, time
from filelock import FileLock
from synvec.threads import process_pool

def hold(path):
    with FileLock(path):
        print("locked", flush=True)
        time.sleep(100)

with process_pool(1) as pool:
    pool.submit(hold, sys.argv[1]).result()
"""


@dataclass(frozen=True, kw_only=True)
class Chain(TreeParser):
    """Hangs each word from the one before it."""

    fault: str = ""

    def model_settings(self):
        return {}

    def load(self):
        return ChainPipeline(self.fault)


@dataclass
class ChainPipeline:
    fault: str
    model_digest = "chain"

    def parse(self, sentences):
        if self.fault == "die":
            os._exit(1)
        if self.fault:
            raise SynvecError(self.fault)
        return [
            [Word(word, None, None, None, None, head, "dep") for head, word in enumerate(words)]
            for words in sentences
        ]


def test_a_parse_keeps_its_documents_without_the_sentences_set_aside(tmp_path, caplog):
    written(tmp_path, "One two. This is too long to parse. Three.", "texts/a.txt")
    written(tmp_path, "Four five. Six.", "texts/b.txt")
    parser = Chain(**SHARED_SETTINGS | {"max_length": 4, "shard_words": 4})
    source = corpus("text", tmp_path / "texts", where="file=b.txt")
    encoded = prepare(source, tmp_path, needs="trees", parser=parser)
    assert decoded(encoded) == [["four", "five", "."], ["six", "."]]
    assert encoded.columns["heads"].tolist() == [-1, 0, 1, -1, 0]
    assert "parser.max_length=4: 1" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "message"), [("die", "lack of memory"), ("Mend it", "Mend it")])
def test_a_workers_death_or_error_is_reported(tmp_path, fault, message):
    parser = Chain(**SHARED_SETTINGS | {"workers": 2}, fault=fault)
    with pytest.raises(SynvecError, match=message):
        parser.parse(Listed(SENTENCES), tmp_path, threads=2)


@pytest.mark.slow
def test_workers_end_when_their_job_is_killed(tmp_path):
    command = [sys.executable, "-c", HOLDS_A_LOCK, tmp_path / "lock"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as job:
        assert job.stdout.readline().strip() == b"locked"
        job.kill()
    with FileLock(tmp_path / "lock", timeout=60) as lock:
        assert lock.is_locked
