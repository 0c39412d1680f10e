# The budget: smoke (tests), standard, or paper (the papers' full protocols; hours).
# Any value below may be a {smoke, standard, paper} mapping, of which the profile picks one.
profile: standard
seed: 2027

tasks:
  quiet-eye:
    kinds: [eog]
    # A domain trains on real recordings once its training side holds this many labelled examples.
    minimum_examples: 40
    simulate:
      # Twelve archers leave the paper's ten, and its 60 windows, on the training side.
      archers: {smoke: 5, standard: 12, paper: 12}
      arrows: {smoke: 4, standard: 6, paper: 6}
    features: {}
    train:
      folds: {smoke: 2, standard: 3, paper: 5}
      paper:
        # The paper's models that enter the contest, under scenario C.
        models:
          smoke: [svm]
          standard: [svm, 1d-cnn, transformer, unet, cnn-gru, cnn-lstm]
          paper: [svm, 1d-cnn, transformer, unet, cnn-gru, cnn-lstm]
        epochs: {smoke: 1, standard: 5, paper: 50}
        batch: 8
        # With more windows than this, each epoch draws this many.
        windows_per_epoch: {smoke: 16, standard: 48, paper: 800}
        # Also scenarios A and B, and C under the paper's protocol. They decide nothing.
        all_scenarios: {smoke: false, standard: false, paper: true}
      dilated:
        # Batches of freshly simulated signals for the two networks: eye movements, and releases.
        movement_steps: {smoke: 250, standard: 3000, paper: 3000}
        release_steps: {smoke: 150, standard: 600, paper: 600}
        # Batches that mix in real recordings, where there are any.
        fine_tuning_steps: {smoke: 30, standard: 400, paper: 400}
      # Releases are found in real recordings only if the cross-validated F1 on real ones reaches this.
      minimum_release_f1: 0.9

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
