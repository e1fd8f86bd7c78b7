params:
  optimizer.lr: tag(log, interval(0.01, 0.1))
