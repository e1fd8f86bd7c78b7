import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from synvec.disk.files import read_json, replacing
from synvec.disk.store import Store, digest_files
from synvec.errors import SynvecError


def write_note(folder):
    (folder / "note").write_text("whole")
    return {"made": True}


def test_racing_jobs_build_once(tmp_path):
    builds = []

    def slow_build(folder):
        builds.append(folder)
        time.sleep(0.1)
        return write_note(folder)

    with ThreadPoolExecutor(3) as pool:
        entries = list(pool.map(lambda _: Store(tmp_path).get("x", {}, slow_build), range(3)))
    assert len(builds) == 1
    assert [entry.facts for entry in entries] == [{"made": True}] * 3


def test_a_half_written_entry_is_never_used(tmp_path):
    def dying_build(folder):
        (folder / "note").write_text("ha")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Store(tmp_path).get("x", {}, dying_build)
    assert (Store(tmp_path).get("x", {}, write_note).path / "note").read_text() == "whole"
    assert not list(tmp_path.glob(".*.partial"))


def test_an_entry_cut_short_later_is_refused(tmp_path):
    (Store(tmp_path).get("x", {}, write_note).path / "note").write_text("who")
    with pytest.raises(SynvecError, match="note is missing or cut short"):
        Store(tmp_path).get("x", {}, write_note)


def test_files_are_known_by_content_alone(tmp_path):
    for name, text in {"a": "same", "b": "same", "c": "other"}.items():
        (tmp_path / name).write_text(text)
    a, b, c = (digest_files([tmp_path / name]) for name in "abc")
    assert a == b != c


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (target := tmp_path / "file").write_text("old")
    with pytest.raises(SynvecError, match="Free some space"), replacing(target) as draft:
        draft.write_text("ne")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "record.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(SynvecError, match="Upgrade synvec"):
        read_json(tmp_path / "record.json", newest_version=1)


def test_two_writers_of_one_file_both_finish(tmp_path):
    with replacing(tmp_path / "file") as slow:
        slow.write_text("slow")
        with replacing(tmp_path / "file") as quick:
            quick.write_text("quick")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["slow"]
