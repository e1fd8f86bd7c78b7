"""Real stanza and spaCy models, trained in seconds on the synthetic treebank."""

import json
import subprocess
import sys
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from synvec.corpus.readers import grammar
from synvec.corpus.readers.toy import toy_sentences
from synvec.disk.store import Store, digest_files

STANZA_FILES = {
    "tokenize": "tokenizer",
    "pos": "tagger",
    "lemma": "lemmatizer",
    "depparse": "parser",
}
_TREES = "--train_file train.conllu --eval_file dev.conllu --output_file out.conllu"
_NETWORK = f"""{_TREES} --lang en --no_pretrain --no_char --hidden_dim 32 --word_emb_dim 32
    --deep_biaff_hidden_dim 32 --tag_emb_dim 16 --num_layers 1 --word_cutoff 1 --dropout 0.1
    --word_dropout 0.1 --optim adam --lr 0.02 --no_second_optim --max_steps 100
    --eval_interval 100"""
_STANZA_OPTIONS = {
    "tokenizer": """--lang en --txt_file train.txt --label_file train.labels --dev_txt_file dev.txt
        --dev_label_file dev.labels --dev_conll_gold dev.conllu --mwt_json_file mwt.json
        --conll_file out.conllu --steps 100 --eval_steps 100 --emb_dim 16 --hidden_dim 32
        --lr0 0.01 --batch_size 16""",
    "tagger": f"{_NETWORK} --composite_deep_biaff_hidden_dim 16 --batch_size 32",
    "lemmatizer": f"{_TREES} --dict_only",
    "parser": f"{_NETWORK} --deep_biaff_output_dim 16 --batch_size 400 --no_checkpoint",
}


def cached(library):
    """The model's folder. One process trains it; any others wait for it."""
    recipe = digest_files([Path(__file__), Path(grammar.__file__)])

    def train(folder):
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, "-P", __file__, library, folder / "model"]
            done = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {}

    store = Store(user_cache_path("synvec") / "test-models")
    return store.get(library, {"recipe": recipe, "version": version(library)}, train).path / "model"


def as_prose(words):
    """The last mark touches the word before it, so that a tokenizer has something to do."""
    return " ".join(words[:-1]) + words[-1]


def train_stanza(folder):
    _write_treebank("train", list(toy_sentences(5000, seed=1)))
    _write_treebank("dev", list(toy_sentences(300, seed=2)))
    for step, trainer in STANZA_FILES.items():
        where = ["--save_dir", str(folder / "en" / step), "--save_name", "tiny.pt"]
        options = f"--shorthand en_tiny --device cpu {_STANZA_OPTIONS[trainer]}".split()
        import_module(f"stanza.models.{trainer}").main([*where, *options])
    english = {step: {"tiny": {}} for step in STANZA_FILES}
    english["packages"] = {"default": dict.fromkeys(STANZA_FILES, "tiny")}
    (folder / "resources.json").write_text(json.dumps({"en": english}))


def _write_treebank(name, sentences):
    from stanza.utils.datasets import prepare_tokenizer_data

    paragraphs = (sentences[start : start + 5] for start in range(0, len(sentences), 5))
    text = "".join(" ".join(as_prose(s.words) for s in group) + "\n\n" for group in paragraphs)
    Path(f"{name}.txt").write_text(text, "utf-8")
    Path(f"{name}.conllu").write_text("".join(map(_as_conllu, sentences)), "utf-8")
    files = [f"{name}.txt", f"{name}.conllu", "-o", f"./{name}.labels", "-m", "mwt.json"]
    prepare_tokenizer_data.main(files)


def _as_conllu(sentence):
    columns = zip(sentence.words, sentence.tags, sentence.heads, sentence.relations, strict=True)
    rows = (
        f"{n}\t{word}\t{word}\t{tag}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
        for n, (word, tag, head, relation) in enumerate(columns, 1)
    )
    return "".join(rows) + "\n"


def train_spacy(folder):
    import spacy

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    examples = [_spacy_example(nlp, sentence) for sentence in toy_sentences(8000, seed=1)]
    optimizer = nlp.initialize(lambda: examples)
    for batch in spacy.util.minibatch(examples, 8):
        nlp.update(batch, sgd=optimizer)
    nlp.to_disk(folder)


def _spacy_example(nlp, sentence):
    from spacy.tokens import Doc
    from spacy.training import Example

    heads = [head - 1 if head else place for place, head in enumerate(sentence.heads)]
    relations = [label.upper() if label == "root" else label for label in sentence.relations]
    return Example.from_dict(Doc(nlp.vocab, sentence.words), {"heads": heads, "deps": relations})


if __name__ == "__main__":
    {"stanza": train_stanza, "spacy": train_spacy}[sys.argv[1]](Path(sys.argv[2]))
