shot:
  kinds: [imu]
  minimum_examples: 100
  latency_budget_ms: 20
  local_workers: {smoke: 0, standard: 0, paper: 2}
  simulate:
    athletes: {smoke: 14, standard: 49, paper: 61}
    series_per_athlete: {smoke: 2, standard: 3, paper: 3} # of five shots each
  features: {}
  train:
    folds: {smoke: 2, standard: 5, paper: 5}
    inner_folds: {smoke: 2, standard: 2, paper: 10}
    forest_trees: {smoke: 25, standard: 50, paper: 200}
    forest_trials: {smoke: 1, standard: 3, paper: 30}
    # The share of holds that end in a good shot in which the warning may sound.
    false_alarms_per_hold: 0.1
    # It sounds by default only if its AUC within a session is at least this, with 95% confidence.
    minimum_warning_auc: 0.55
    # The paper's seven classifiers, in `evaluate`. No trials: leave them out.
    study_trials: {smoke: 0, standard: 3, paper: 50}
    study_folds: {smoke: 2, standard: 2, paper: 5}
    study_inner_folds: {smoke: 2, standard: 10, paper: 10}
    study_trees: {smoke: 10, standard: 25, paper: 200}
