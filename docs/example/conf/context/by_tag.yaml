_target_: by_tag.ByTag
name: by_tag
weights: {NOUN: 1, PROPN: 1, VERB: 1, ADJ: 1, PUNCT: 0}
others: 0.3
