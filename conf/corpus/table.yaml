# A column of CSV, TSV, Parquet or JSON Lines files: one document a row.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.table.TableCorpus
field: text  # the column's name in the header
# false if quotation marks are part of the text, true if they enclose cells, and backslash if they
# enclose cells in which a quotation mark is written \", as Spark does
quoted: null
