# The keys of every corpus. Not a corpus itself.
min_count: 5  # a rarer word gets no vector
max_words: null  # keep only this many of the commonest words; ties go alphabetically
lowercase: true
digits: null  # a character to put for each digit, such as 7
unk: false  # rare words become the word <UNK>; otherwise they keep their places and form no pairs
eos: false  # each sentence ends with the word <EOS>. Neither of the two counts towards max_words.
max_sentences: null  # read only this many, from the start
max_tokens: null  # read whole sentences from the start, up to this many tokens; `where` comes after
skip_malformed: false  # skip and count malformed input, in place of stopping at it
where: []  # only the documents that meet these conditions, such as [1950<=year<1960,party=Whig]
date_format: null  # as for strptime, such as %d/%m/%Y, for dates that do not begin with the year
resample: false  # true draws the documents with replacement
resample_seed: ${seed}
held_out: false  # true keeps a few sentences from training, for task=[heldout]
phrases: null  # auto, or a file with a phrase on each line, perhaps beside its count
phrase_threshold: 10  # the least score of a pair that auto joins, as in gensim's Phrases
form: word  # or lemma, from a treebank or the parser
