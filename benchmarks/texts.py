"""Vectors of whole texts, scored from the export, beside model2vec, TF-IDF, BM25 and the teacher.

    python benchmarks/texts.py --work /tmp/bench --data DATA --scorer score_texts.py [PART ...]

DATA is a `data_dir` whose folder `texts` holds stsb, banking77 and cranfield. The scorer is a
script that is not ours. Its `corpus(name)` gives a set's unlabelled texts, and its
`score(name, encode, split)` a score. The parts are:

  recipe    experiment=texts: in full, as a small model, and with no teacher
  combined  experiment=combined
  rivals    the lexical baselines, the teacher and, given --model2vec, model2vec
  german    the German STS benchmark, with the multilingual teacher
  scale     time and memory at ten times Cranfield's text

Start with an empty --work. A command's first run then includes all of its teacher's work.
Put `scale` first, since a command's peak memory is never less than this script's own.
"""

import argparse
import random
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import measured, print_table

import synvec
from synvec import api

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TASKS = {"stsb": "stsb", "cranfield": "retrieval", "banking77": "banking77", "stsb-de": "stsb_de"}
SYNVEC = sys.executable, "-m", "synvec"
DISTILL = (
    "import sys; from model2vec.distill import distill; "
    "distill(model_name=sys.argv[1]).save_pretrained(sys.argv[2])"
)
Row = list[str]


class Benchmark:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.work = arguments.work.absolute()
        self.work.mkdir(parents=True, exist_ok=True)
        self.scorer = runpy.run_path(str(arguments.scorer))

    def recipe(self) -> Iterator[Row]:
        for name in self.arguments.sets:
            yield self.trained("experiment=texts", name)
            label = "the same, model.dim=128 in int8, from the stored teacher"
            yield self.trained(label, name, "model.dim=128", dtype="int8")
        yield self.trained("model.teacher=null", "cranfield", "model.teacher=null", fresh="alone")

    def combined(self) -> Iterator[Row]:
        for name in self.arguments.sets:
            yield self.trained("experiment=combined", name, recipe="combined")

    def rivals(self) -> Iterator[Row]:
        for name in self.arguments.sets:
            yield from self.beside(name, TEACHER)

    def german(self) -> Iterator[Row]:
        overrides = "corpus.language=de", f"model.teacher={MULTILINGUAL}"
        yield self.trained("experiment=texts, multilingual teacher", "stsb-de", *overrides)
        yield from self.beside("stsb-de", MULTILINGUAL)

    def scale(self) -> Iterator[Row]:
        """Each copy lacks a random tenth of the words, since equal sentences would count once."""
        chance = random.Random(0)
        texts = self.scorer["corpus"]("cranfield")
        for copies, teacher in (1, "null"), (10, "null"), (10, TEACHER):
            grown = [
                " ".join(word for word in text.split() if word == "." or chance.random() > 0.1)
                for text in texts * copies
            ]
            folder = self.work / f"scale-{copies}-{Path(teacher).name}"
            _, *costs = self.train(folder, grown, "experiment=texts", f"model.teacher={teacher}")
            yield [f"model.teacher={teacher}", f"cranfield x {copies}", "", "", *costs]

    def train(self, folder: Path, texts: list[str], *overrides: str) -> tuple[Path, str, str]:
        """The run that a whole command makes, its seconds and its peak MiB."""
        folder.mkdir(exist_ok=True)
        (folder / "texts.txt").write_text("\n".join(texts) + "\n", "utf-8")
        job = ["corpus=text", f"corpus.path='{folder / 'texts.txt'}'", f"output_dir='{folder}'"]
        job += ["task=[]", "logger=csv", f"threads={self.arguments.threads}"]
        earlier = set(folder.glob("runs/*/vectors"))
        seconds, peak = measured(*SYNVEC, "train", *job, *overrides)
        made = set(folder.glob("runs/*/vectors")) - earlier
        if not made:
            sys.exit(f"{folder} has this run already. Empty --work.")
        last = max(made, key=lambda vectors: vectors.stat().st_mtime)  # after any prerequisites
        return last.parent, f"{seconds:.0f}", f"{peak:,.0f}"

    def trained(
        self,
        label: str,
        name: str,
        *overrides: str,
        recipe: str = "texts",
        dtype: str = "float32",
        fresh: str = "",
    ) -> Row:
        """Train, export and score. `fresh` names a store that no other row shares."""
        folder = self.work / f"{name}-{fresh or recipe}"
        texts = self.scorer["corpus"](name)
        run, *costs = self.train(folder, texts, f"experiment={recipe}", *overrides)
        out = folder / f"hub-{run.name}"
        api.run("export", f"vectors='{run}'", "format=hub", f"dtype={dtype}", f"out='{out}'")
        return [label, name, *self.static_scores(name, out), *costs]

    def static_scores(self, name: str, folder: Path) -> Row:
        """The score of a folder as model2vec loads it, and its megabytes."""
        from model2vec import StaticModel

        score = self.scorer["score"](
            name, StaticModel.from_pretrained(folder).encode, self.arguments.split
        )
        size = sum(file.stat().st_size for file in folder.iterdir())
        return [f"{score:.3f}", f"{size / 1e6:.1f}"]

    def beside(self, name: str, teacher: str) -> Iterator[Row]:
        from sentence_transformers import SentenceTransformer

        lexical = "BM25" if name == "cranfield" else "TF-IDF"
        yield [lexical, name, f"{self.baseline(name):.3f}", "", "", ""]
        if self.arguments.model2vec:
            folder = self.work / f"model2vec-{Path(teacher).name}"
            costs = ["", ""]
            if not folder.exists():
                seconds, peak = measured(self.arguments.model2vec, "-c", DISTILL, teacher, folder)
                costs = [f"{seconds:.0f}", f"{peak:,.0f}"]
            yield ["model2vec", name, *self.static_scores(name, folder), *costs]
        encode = SentenceTransformer(teacher, device="cpu").encode
        score = self.scorer["score"](name, encode, self.arguments.split)
        yield [Path(teacher).name, name, f"{score:.3f}", "", "", ""]

    def baseline(self, name: str) -> float:
        """The lexical score that our own task gives. It does not depend on the vectors."""
        data = self.arguments.data.absolute()
        task = TASKS[name]
        overrides = [f"data_dir='{data}'", f"task.{task}.split={self.arguments.split}"]
        if name == "cranfield":
            overrides.append(f"task.retrieval.path='{data / 'texts' / name}'")
        file = self.work / "any-vectors.txt"
        file.write_text("the 1 0\na 0 1\nder 1 0\nein 0 1\n")
        return synvec.task(task, synvec.WordVectors.load(file), *overrides).baseline


if __name__ == "__main__":
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("--work", type=Path, required=True, help="folder for scratch files")
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--scorer", type=Path, required=True)
    parser.add_argument("--model2vec", help="the Python of an environment with model2vec[distill]")
    parser.add_argument("--sets", type=lambda x: x.split(","), default="stsb,cranfield,banking77")
    parser.add_argument("--split", choices=["test", "dev"], default="test")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument(
        "parts", nargs="*", default=["scale", "recipe", "combined", "rivals", "german"]
    )
    given = parser.parse_args()
    benchmark = Benchmark(given)
    for part in given.parts:
        print_table("Vectors | Set | Score | MB | Seconds | Peak MiB", getattr(benchmark, part)())
