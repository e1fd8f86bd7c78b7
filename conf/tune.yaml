# Every key of `synvec train` works here too. One that you set is held fixed in the search.
# For example:
#   synvec tune corpus=text corpus.path=my.txt 'task=[men]' minutes=5
defaults:
  - train
  - _self_

objective: null # the figure to maximize, such as men/score; null is the mean of the tasks' scores
minutes: 10 # the whole search's budget, over all its restarts; a short trial gets a quarter at most
space: null # a YAML file like conf/space.yaml, which is the default
trials: null # the most short trials; null is as many as the time allows
finalists: 3 # how many of the best settings are repeated
seeds: 3 # for each finalist, counting from seed
worker: null # tells apart the jobs of a multirun that share a search: -m worker=1,2,3
