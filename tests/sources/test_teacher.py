"""With tiny teachers that are built here, and with real ones from the Hugging Face Hub."""

import json
import os
import shutil
import string

import numpy as np
import pytest
import torch

import synvec
from synvec import SynvecError
from synvec.sources.distilled import Distilled
from synvec.sources.precision import reduced
from synvec.sources.teacher import find_teacher
from tests.support import runs_in

pytestmark = pytest.mark.slow
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
WORDS = ["the", "dog", "cat", "sleeps", "submarine", *string.ascii_lowercase, "क", "त", "र"]
TEXTS = ["the dog sleeps", "cat"]
HAS_INT8 = torch.backends.quantized.engine == "x86"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    marks = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[unused0]"]
    tokens = [*marks, *WORDS, *(f"##{word}" for word in WORDS)]
    BertTokenizer({token: id for id, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    BertModel(config, add_pooling_layer=False).save_pretrained(folder)
    return folder


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "teacher")


@pytest.fixture(autouse=True)
def in_float32(monkeypatch):
    monkeypatch.setattr("synvec.sources.teacher.precision_on", lambda device: "float32")


def encoded(folder):
    return find_teacher(str(folder), None).encode_texts(TEXTS, "cpu", 1)


def states(folder, text):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder, use_kernels=False)(**tokens)[0][0].detach()


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def distil(tmp_path, teacher, text):
    job = "model=distilled", f"model.teacher={teacher}", "task=[]", "logger=csv"
    return synvec.train(*job, f"output_dir={tmp_path}", sentences=[text.split()] * 5).vectors


def test_a_plain_encoder_gives_a_text_the_mean_of_its_states(tiny):
    expected = np.array([states(tiny, text).mean(axis=0).numpy() for text in TEXTS])
    assert encoded(tiny) == pytest.approx(expected, abs=1e-5)


def test_a_text_gets_the_teachers_own_prompt_pooling_and_dense_layer(tiny, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    dense = Dense(16, 4)
    modules = [Transformer(str(tiny)), Pooling(16, "cls"), dense]
    prompt = {"prompts": {"own": "q "}, "default_prompt_name": "own"}
    SentenceTransformer(modules=modules, **prompt).save(str(tmp_path), create_model_card=False)
    firsts = torch.stack([states(tiny, f"q {text}")[0] for text in TEXTS])
    assert encoded(tmp_path) == pytest.approx(dense.linear(firsts).tanh().detach(), abs=1e-5)

    revision = find_teacher(str(tmp_path), None).revision
    edit(tmp_path / "1_Pooling" / "config.json", pooling_mode="max")
    assert find_teacher(str(tmp_path), None).revision != revision


def test_a_module_that_the_teacher_names_is_never_imported(folder, tmp_path, monkeypatch):
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(folder)
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(SynvecError, match="cannot be used"):
        encoded(folder)
    assert not (tmp_path / "ran").exists()


def test_a_kernel_that_the_teacher_names_is_ignored(tiny, folder):
    edit(folder / "config.json", attn_implementation="no_such_kernel")
    assert encoded(folder) == pytest.approx(encoded(tiny))


def test_weights_that_do_not_match_the_class_are_refused(folder, tmp_path):
    from safetensors.torch import load_file, save_file

    weights = load_file(folder / "model.safetensors")
    prefixed = {f"student.{key}": value.clone() for key, value in weights.items()}
    save_file(prefixed, folder / "model.safetensors")
    with pytest.raises(SynvecError, match="weights do not match its class"):
        encoded(folder)
    with pytest.raises(SynvecError, match="weights do not match its class"):
        distil(tmp_path, folder, "the dog sleeps")


def test_bin_weights_load_and_no_server_is_asked_to_convert_them(tiny, folder, monkeypatch):
    from safetensors.torch import load_file

    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    torch.save(load_file(tiny / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert encoded(folder) == pytest.approx(encoded(tiny))
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"


def test_a_t5_encoder_that_was_saved_alone_loads(folder, tmp_path):
    from transformers import T5Config, T5EncoderModel

    config = T5Config(vocab_size=99, d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=2)
    T5EncoderModel(config).save_pretrained(folder)
    assert encoded(folder).shape == (2, 8)
    assert distil(tmp_path, folder, "the dog sleeps").dim == 8


def test_whole_words_of_wordpiece(tiny):
    assert find_teacher(str(tiny), None).whole_words() == WORDS


@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "google-t5/t5-small"])
def test_whole_words_of_bytes_and_of_sentencepiece_are_the_tokens_with_a_space(name):
    teacher = find_teacher(name, None)
    tokens = teacher.tokenizer.convert_ids_to_tokens(range(1000))
    plain = [token[1:] for token in tokens if token[0] in "Ġ▁" and token[1:].isalpha()]
    ours = teacher.whole_words(1000)
    assert list(filter(str.isascii, plain)) == [w for w in ours if w.isascii() and w.isalpha()]
    assert not set(ours) & {"", *teacher.tokenizer.all_special_tokens}


def test_the_teachers_words_are_kept_and_those_it_cannot_spell_are_not(tiny, tmp_path):
    lost = ["แมว", "😀", "कुत्र", "dog😢"]  # the third loses only its vowel signs
    vectors = distil(tmp_path, tiny, " ".join(["the dog sleeps café cats", *lost]))
    assert set(vectors.words) == {*WORDS, "café", "cats"}
    assert vectors.count("submarine") == 0
    assert np.linalg.norm(vectors["submarine"]) > 5 * np.linalg.norm(vectors["the"])


@pytest.mark.parametrize("text", ["แมว กิน ปลา a", "मांजर आणि कुत्रा घरात आहेत .", "😀 😢 🐈"])
def test_a_corpus_that_the_english_teacher_cannot_spell_is_refused(text, tmp_path):
    with pytest.raises(SynvecError, match=r"cannot spell most.*multilingual-MiniLM"):
        distil(tmp_path, ENGLISH, text)
    assert not runs_in(tmp_path)


@pytest.mark.parametrize("precision", ["bfloat16", *["int8"] * HAS_INT8])
def test_fewer_bits_are_used_only_if_the_states_stay_alike(tiny, precision, monkeypatch):
    teacher = find_teacher(str(tiny), None)
    snippets = [np.arange(5), np.arange(3)]
    exact = teacher.encode(WORDS[:5], snippets, "cpu", 1)
    monkeypatch.setattr("synvec.sources.teacher.precision_on", lambda device: precision)
    rough = teacher.encode(WORDS[:5], snippets, "cpu", 1)
    assert rough == pytest.approx(exact, abs=0.05) and (rough != exact).any()
    texts = teacher.encode_texts(TEXTS, "cpu", 1)
    assert texts.dtype == np.float32
    assert texts[1] == pytest.approx(teacher.encode_texts(TEXTS[1:], "cpu", 1)[0], abs=0.02)

    encoder = teacher._load_encoder()
    encoder.embeddings.LayerNorm.bias.data[0] = 1e4  # one huge value, as some teachers have
    encoder.encoder.layer[0].attention.output.dense.bias.data[0] = -1e4
    encoder.encoder.layer[0].attention.self.value.weight.data.normal_()[:, 0] = 0
    encoder.encoder.layer[0].attention.output.dense.weight.data.normal_()
    assert reduced(encoder, precision, torch.arange(20)[None]) is encoder


def test_each_precision_has_its_own_output_in_the_store(tiny, tmp_path, monkeypatch):
    for precision in ("int8", "bfloat16"):
        monkeypatch.setattr("synvec.sources.distilled.precision_on", lambda _, p=precision: p)
        distil(tmp_path, tiny, "the dog sleeps")
        shutil.rmtree(tmp_path / "runs")
    assert len(list(tmp_path.glob("prepared/**/outputs"))) == 2


def test_a_runs_identity_has_the_only_key_that_changes_its_teachers_precision(tiny, tmp_path):
    job = "model=distilled", f"model.teacher={tiny}", "corpus=toy", "task=[]", "logger=csv"
    run = synvec.train(*job, f"output_dir={tmp_path}/a")
    assert run.record["settings"]["trainer.accelerator"] == "cpu"
    mixed = synvec.train(*job, f"output_dir={tmp_path}/b", "trainer.precision=bf16-mixed")
    assert mixed.state.vectors_digest == run.state.vectors_digest


@pytest.mark.parametrize(("devices", "expected"), [([2], "cuda:2"), (1, "cuda:0")])
def test_a_teacher_uses_the_gpu_of_its_job(tiny, devices, expected):
    keys = {"revision": None, "snippets": 2, "teacher_words": 0, "dim": 8}
    source = Distilled(teacher=str(tiny), accelerator="gpu", devices=devices, **keys)
    assert source.device == expected
