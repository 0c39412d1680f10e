goe:
  kinds: [video, gaze]
  minimum_examples: 24
  latency_budget_ms: 1000
  local_workers: 0
  simulate:
    skaters: {smoke: 12, standard: 40, paper: 40}
    jumps_each: {smoke: 2, standard: 4, paper: 4}
    watched: {smoke: 6, standard: 30, paper: 42}  # clips that the six viewers see
  features:
    # Of the 8 s around take-off: how many pictures, their side, the share of them spent on the
    # jump itself, and whether they follow the skater or show the whole frame.
    frozen: {frames: 32, size_px: 64, focus: 0.5, follow: true}
    # Slim, for two cores. The paper has 240 whole frames (focus 0, follow false).
    vgg: {frames: 4, size_px: 24, focus: 0.5, follow: true}
  train:
    folds: {smoke: 2, standard: 4, paper: 5}
    # Beside the two baselines, and `pose` for real clips. resnet18 downloads 47 MB of weights, and
    # is left out if it cannot.
    contenders:
      smoke: [edges]
      standard: [edges, resnet18, gaze-vgg]
      paper: [edges, resnet18, gaze-vgg]
    vgg:
      width: 4  # channels in the first block; VGG16 has 64
      pretrained: false  # ImageNet weights, 550 MB; needs width 64
      position: 2  # the gaze map multiplies the output of this block: P1 to P4
      epochs: {smoke: 1, standard: 12, paper: 30}
      batch_size: 2
      learning_rate: 0.001
      gaze_weight: 0.01
    # For the jump finder, which learns from simulated skeletons.
    finder_steps: {smoke: 250, standard: 3200, paper: 3200}
    # Jumps in the leave-one-out run of the paper's Tables 10 to 12; 0 leaves it out.
    paper_jumps: {smoke: 0, standard: 0, paper: 30}
