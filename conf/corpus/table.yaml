# A column of CSV, TSV or Parquet files: one document a row.
defaults: [_running_text, _self_]

_target_: synvec.corpus.readers.table.TableCorpus
field: text  # the column's name in the header
quoted: null  # false if quotation marks are part of the text, true if they enclose cells
