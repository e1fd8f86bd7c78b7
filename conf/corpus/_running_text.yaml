# The keys of every corpus that must be tokenised. Not a corpus itself.
defaults: [_files, _self_]

# prose: raw text, with a paragraph or less on each line
# wrapped: raw text, with blank lines between paragraphs that run over several lines
# whitespace: one tokenised sentence a line
tokenizer: prose
