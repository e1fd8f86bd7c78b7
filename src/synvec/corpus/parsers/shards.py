"""A folder of parsed shards: where things stand in it, and which are done."""

from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from synvec.disk.files import read_json, write_json
from synvec.errors import SynvecError

FORMAT_VERSION = 1
PLAN = "parse.json"


def finished_shards(folder: Path) -> list[Path]:
    """Every shard of a parse, in the corpus's order. An unfinished parse is an error."""
    shards = ShardFolder(folder)
    count = shards.read_plan().shards
    if count is None or shards.missing(count):
        state = "all" if count is None else f"{len(shards.missing(count)):,} of {count:,}"
        raise SynvecError(
            f"The parse in {folder} is unfinished: {state} shards are missing. Repeat its "
            "`synvec parse` command, which does only those."
        )
    return [shards.shard(index) for index in range(count)]


@dataclass(frozen=True)
class Plan:
    settings: dict[str, Any]  # the corpus's key, and whatever of the parser shapes the trees
    model_digest: str
    shards: int | None  # not known until the whole corpus has been read


@dataclass(frozen=True)
class Counts:
    sentences: int = 0
    words: int = 0
    set_aside: int = 0  # sentences
    seconds: float = 0.0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass(frozen=True)
class ShardFolder:
    """Each file appears whole or not at all, so a shard that exists is done."""

    path: Path

    @property
    def work(self) -> Path:
        """Locks, and the text that waits to be parsed."""
        return self.path / ".work"

    @property
    def details(self) -> Path:
        return self.path / "details"

    def shard(self, index: int) -> Path:
        return self.path / f"{index:06}.conllu.gz"

    def waiting_text(self, index: int) -> Path:
        return self.work / f"{index:06}.json.gz"

    def lock(self, index: int) -> Path:
        return self.work / f"{index:06}.lock"

    def set_aside(self, index: int) -> Path:
        return self.details / f"{index:06}.set-aside.txt"

    def missing(self, count: int) -> list[int]:
        return [index for index in range(count) if not self.shard(index).exists()]

    def has_plan(self) -> bool:
        return (self.path / PLAN).is_file()

    def read_plan(self) -> Plan:
        return _read_record(Plan, self.path / PLAN)

    def write_plan(self, plan: Plan) -> None:
        write_json(self.path / PLAN, {"format_version": FORMAT_VERSION, **asdict(plan)})

    def write_counts(self, index: int, counts: Counts) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(counts)}
        write_json(self.details / f"{index:06}.json", content)

    def total_counts(self) -> Counts:
        records = self.details.glob("[0-9]*.json")
        return sum((_read_record(Counts, path) for path in records), Counts())


def _read_record(kind: type, path: Path) -> Any:
    content = read_json(path, FORMAT_VERSION)
    try:
        return kind(**{field.name: content[field.name] for field in fields(kind)})
    except KeyError as error:
        raise SynvecError(f"{path} is damaged: it lacks {error}. Parse anew.") from error
