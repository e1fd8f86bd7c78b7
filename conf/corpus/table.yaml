# A column of CSV, TSV, Parquet or JSON Lines files: one document a row.
# The header may stand below titles, in the first 20 lines. Cells are parted by a comma, a tab, a
# semicolon or |. A cell may be a list of tokens, or a list of such lists, one for each sentence.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.table.TableCorpus
field: text  # the column's name in the header, in any case; a.b reaches into a Parquet record
# false if quotation marks are part of the text, true if they enclose cells, and backslash if they
# enclose cells in which a quotation mark is written \", as Spark does
quoted: null
