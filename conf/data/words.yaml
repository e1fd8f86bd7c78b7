_target_: synvec.data.words.WordsOnly
