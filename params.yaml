# The budget: smoke (tests), standard, or paper (the papers' full protocols; hours).
# Any value below may be a {smoke, standard, paper} mapping, of which the profile picks one.
profile: standard
seed: 2027

tasks:
  quiet-eye:
    kinds: [eog]
    # A domain trains on real recordings once its training side holds this many labelled examples.
    minimum_examples: 40
    simulate: {}
    features: {}
    train:
      folds: {smoke: 2, standard: 3, paper: 5}

  shot:
    kinds: [imu]
    # A domain trains on real recordings once its training side holds this many labelled examples.
    minimum_examples: 40
    simulate: {}
    features: {}
    train:
      folds: {smoke: 2, standard: 3, paper: 5}

  goe:
    kinds: [video, gaze]
    # A domain trains on real recordings once its training side holds this many labelled examples.
    minimum_examples: 40
    simulate: {}
    features: {}
    train:
      folds: {smoke: 2, standard: 3, paper: 5}
