import bz2
import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synvec.corpus.readers.wikitext import strip_markup
from synvec.errors import SynvecError
from tests.corpus.making import corpus, decoded, prepare, written

SHOWN = {
    "'''bold''' ''it''": "bold it",
    "[[Star]]s [[Sun|our star]] [[Star Trek: Voyager]]": "Stars our star Star Trek: Voyager",
    "[https://example.org/a?b=1 a site]": "a site",
    "H<sub>2</sub>O&nbsp;&amp; ice<br/>x": "H2O & ice x",
    "{{convert|5|km|mi}} {{lang|fr|oui}}": "5 km oui",
    "\n* item\n": "item",
    "Rome ({{IPA|x}}; )": "Rome",
    "salt<br>pepper</BR>oil<div class=a>rice</div>tea<hr >jam": "salt pepper oil rice tea jam",
    "[[Paris]]{{ndash}}[[Lyon]] one<ref>x</ref>two": "Paris Lyon one two",
    "{{formatnum:3400}} {{FORMATNUM: 5,6|R}} {{convert|{{formatnum:7}}|m}}": "3400 5,6 7 m",
    "{{nowrap|[[Sun|our star]] rose}}": "our star rose",
    "-{zh-hans:网络; zh-hant:網路;}- -{A|zh-cn:鼠标;zh-tw:滑鼠}- -{于}-": "网络 鼠标 于",
    "-{R|Linux}- [[-{sr-ec:Ниш;sr-el:Niš}-]]": "Linux Ниш",
    "[[open|thumb|left|shut": "shut",
}
HIDDEN = [
    "{{Infobox|a={{b|{{{c}}}}}\n|d=[[e]]\n|}}",
    "<ref name=a>{{cite|b}} c</ref>",
    '<ref name="a/b" />',
    "<!-- a {{ b -->",
    "<math>x^{{2}</math>",
    "[[File:a.png|thumb|An [[owl]] at [http://example.org night]]]",
    "[[Bild:a.jpg|mini|Eule]]",
    "[[Category:Birds|Owl]] [[de:Eule]]",
    "\n{| class=x\n| a\n{|\n| b\n|}\nc\n|}\n",
    "\n== History ==\n",
    "__NOTOC__ __БЕЗ_ОГЛАВЛЕНИЯ__",
    "[[File:a (b).jpg|thumb|He said [sic] that [[c|d [e] f]] was [[File:g.svg|9px]]]]",
    "[[Ficheiro:a.webp|miniatura|Coruja]]",
    "\n[[分类:鸟]] [[分類:鸮|*]]\n",
    "-{H|zh-cn:网络;zh-tw:網路}- -{T|zh-cn:甲}- -{}-",
    '<mapframe zoom=5>{"type": "Point"}</mapframe>',
]


def page(*revisions, ns=0, extra=""):
    texts = "".join(f"<revision><text>{escape(text)}</text></revision>" for text in revisions)
    return f"<page><title>T</title><ns>{ns}</ns>{extra}{texts}</page>\n"


def dump(*pages):
    header = (
        '<siteinfo><namespaces><namespace key="14">Kategorie</namespace></namespaces></siteinfo>'
    )
    space = "http://www.mediawiki.org/xml/export-0.11/"
    return f'<mediawiki xmlns="{space}">{header}\n{"".join(pages)}</mediawiki>'


def sentences(folder, content, **settings):
    return list(corpus("wikipedia", written(folder, content), **settings).sentences())


@pytest.mark.parametrize("markup", [*SHOWN, *HIDDEN])
def test_markup_leaves_only_its_prose(markup):
    assert strip_markup(f"A {markup} z").split() == ["A", *SHOWN.get(markup, "").split(), "z"]


@given(st.lists(st.lists(st.sampled_from([*SHOWN, *HIDDEN]), max_size=8), max_size=4))
def test_any_mix_of_markup_comes_through_a_dump(tmp_path, tiny_chunks, articles):
    content = dump(*(page(" ".join(pieces)) for pieces in articles))
    found = [word for line in sentences(tmp_path, content, tokenizer="whitespace") for word in line]
    assert found == " ".join(SHOWN.get(one, "") for pieces in articles for one in pieces).split()


def test_unclosed_markup_does_not_swallow_the_article():
    assert strip_markup("a {{ b {{c}} d <ref> e").split() == ["a", "b", "d", "e"]


def test_an_unclosed_template_full_of_links_does_not_hang():
    assert strip_markup("{{nowrap|" + "[[a " * 100 + "z").endswith("a z")


def test_only_the_last_revision_of_articles_is_read(tmp_path):
    content = dump(
        page("Old.", "It's new. [[Kategorie:X]]"),
        page("Talk.", ns=1),
        page("#REDIRECT [[T]]", extra='<redirect title="T"/>'),
        page(),
        page("Last " + "x" * 10_001),
    )
    assert sentences(tmp_path, bz2.compress(content.encode())) == [
        ["It", "'s", "new", "."],
        ["Last"],
    ]


@pytest.mark.parametrize("content", [dump(page("a"))[:-20], "<html></html>", "plain text", ""])
def test_what_is_not_a_whole_dump_is_refused(tmp_path, content):
    with pytest.raises(SynvecError, match=r"corpus.txt is not a whole Wikipedia dump"):
        sentences(tmp_path, content)


def test_a_folder_of_dumps_is_read_without_its_index(tmp_path):
    written(tmp_path, "", "enwiki-multistream-index1.txt-p1p9.bz2")
    part = written(tmp_path, "", "enwiki-multistream1.xml-p1p9.bz2")
    assert corpus("wikipedia", tmp_path).files() == [part]


@pytest.mark.parametrize("tokenizer", ["prose", "whitespace"])
def test_each_file_is_a_document_that_a_condition_can_choose(tmp_path, tokenizer):
    written(tmp_path, dump(page("owl"), page("fox")), "wiki/a.xml")
    folder = written(tmp_path, dump(page("elk")), "wiki/b.xml").parent
    source = corpus("wikipedia", folder, tokenizer=tokenizer, where=["file=a.xml", "folder=wiki"])
    assert decoded(prepare(source, tmp_path)) == [["owl"], ["fox"]]


def test_the_sample_is_clean_prose(tmp_path):
    encoded = prepare(corpus("wiki_sample", min_count=20), tmp_path)
    assert 450_000 < encoded.n_tokens < 600_000
    assert 15 < encoded.n_tokens / encoded.n_sentences < 30
    assert encoded.vocabulary.words[0] == "the"
    assert not {"ref", "thumb", "http", "{", "}", "|", "nbsp"} & set(encoded.vocabulary.words)
    every_word = prepare(corpus("wiki_sample"), tmp_path).vocabulary.words
    assert not [word for word in every_word if re.search(r"\.(jpg|png|svg)|thumb\||\dpx", word)]
