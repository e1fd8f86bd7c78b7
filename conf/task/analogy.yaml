# Your own analogies: task.analogy.path=questions.txt
defaults:
  - protocol/analogy@analogy
  - _self_

analogy:
  name: analogy
