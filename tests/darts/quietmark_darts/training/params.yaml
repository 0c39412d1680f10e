darts:
  kinds: [throws]
  minimum_examples: 60
  simulate:
    athletes: 6 # of twenty throws each
  features: {}
  train:
    folds: 2
    inner_folds: 2
    trials: 2
    penalty: 100
