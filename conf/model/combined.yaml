# @package _global_
# Each part is a run, a file, or the overrides of a run to train first on the same corpus.
model:
  _target_: synvec.sources.combined.Combined
  dim: 300 # at most
  by_frequency: true # a common word gets a short row, and so weighs little in a text
  parts:
    teacher: [model=distilled, "model.teacher=${located:${model.teacher}}", model.dim=1024,
              "model.snippets=${model.snippets}", "model.teacher_words=${model.teacher_words}"]
    semantic: [experiment=semantic, model.dim=100, "model.epochs=${model.epochs}"]
    syntactic: [experiment=syntactic, model.dim=100, "model.epochs=${model.epochs}"]
  weights:
    teacher: 1
    semantic: 0.6
    syntactic: 0.6
postprocess:
  center: false # the rows were centred before they got their lengths
  subwords: true
