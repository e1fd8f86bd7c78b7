# The keys of every corpus. Not a corpus itself.
min_count: 5  # a rarer word gets no vector
max_words: null  # keep only this many of the commonest words; ties go alphabetically
lowercase: true
digits: null  # a character to put for each digit, such as 7
unk: false  # rare words become the word <UNK>
eos: false  # each sentence ends with the word <EOS>
max_sentences: null  # read only this many, from the start
max_tokens: null  # read whole sentences from the start, up to this many tokens
skip_malformed: false  # skip and count malformed input, in place of stopping at it
