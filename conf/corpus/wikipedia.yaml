# A Wikipedia XML dump (pages-articles). Each article is read in its last revision, without its
# tables, references, formulas, headings, images, categories and templates, which leave gaps. Only
# the plain forms of convert, formatnum, lang and nowrap leave their text. Of text in several
# scripts, the first form is kept.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.wikipedia.WikipediaCorpus
