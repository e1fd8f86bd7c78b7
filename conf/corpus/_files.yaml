# The keys of every corpus that is read from files. Not a corpus itself.
defaults: [_words, _self_]

# A folder is read with its subfolders, in the order of names. If some of its files have the
# format's usual suffix, only those are read. In a glob, ** matches nested folders.
path: null  # a file, a folder or a glob; plain, gz, bz2, xz or zstd
encoding: null  # UTF-8, or what a byte-order mark says; cp1252 for Windows-1252
language: en  # a code such as de, tr or zh: how prose is split, and how case is lowered
