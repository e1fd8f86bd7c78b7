"""What vectors have seen: their teachers, and the texts that they were trained on."""

import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from synvec.disk.files import read_json


class TeacherSource(TypedDict):
    revision: str
    licence: str | None


@dataclass(frozen=True, order=True)
class SeenText:
    digest: str  # of the corpus's files
    reading: str = ""  # a digest of how they were split into sentences and words
    held_out: float = 0  # the share of the sentences, which are those with the lowest hashes


UNRECORDED_TEXT = SeenText("unrecorded")  # which may be any text


@dataclass(frozen=True)
class Provenance:
    """It includes what any initial vectors and parts had seen. `|` joins two."""

    teachers: dict[str, TeacherSource] = field(default_factory=dict)
    texts: frozenset[SeenText] = frozenset()

    def __or__(self, other: "Provenance") -> "Provenance":
        return Provenance(self.teachers | other.teachers, self.texts | other.texts)

    def without_folders(self) -> "Provenance":
        """Return what may be published, in which a teacher from a folder has no name."""
        teachers = {
            f"local model {number}" if Path(name).is_absolute() else name: teacher
            for number, (name, teacher) in enumerate(self.teachers.items(), 1)
        }
        return Provenance(teachers, self.texts)

    def to_json(self) -> dict[str, Any]:
        return {"teachers": self.teachers, "texts": list(map(asdict, sorted(self.texts)))}

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Provenance":
        teachers = {
            name: TeacherSource(revision=teacher["revision"], licence=teacher["licence"])
            for name, teacher in dict(content.get("teachers", {})).items()
        }
        texts = (
            SeenText(str(text["digest"]), str(text["reading"]), float(text["held_out"]))
            for text in content.get("texts", ())
        )
        return cls(teachers, frozenset(texts))

    @classmethod
    def of_earlier_release(cls, folder: Path) -> "Provenance":
        """Ask the run around a native folder that has no provenance. It names only teachers."""
        record = folder.resolve().with_name("run.json")
        if folder.resolve().name != "vectors" or not record.exists():
            return cls()
        teachers = cls.from_json(read_json(record, sys.maxsize)).teachers
        return cls(teachers, frozenset([UNRECORDED_TEXT]))
