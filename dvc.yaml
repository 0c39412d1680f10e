# For each task in params.yaml: simulate, validate, preprocess, features, train, evaluate.
stages:
  preflight:
    desc: Check params.yaml, and hash the code behind each stage, as DVC does not follow imports.
    cmd: quietmark stage preflight
    always_changed: true
    outs:
      - build/code: {cache: false}

  simulate:
    foreach: ${tasks}
    do:
      cmd: quietmark stage simulate ${key}
      deps:
        - build/code/${key}/simulate.txt
      params:
        - profile
        - seed
        - tasks.${key}.kinds
        - tasks.${key}.simulate
      outs:
        - data/simulated/${key}

  validate:
    foreach: ${tasks}
    do:
      cmd: quietmark stage validate ${key}
      deps:
        - build/code/${key}/validate.txt
        - data/simulated/${key}
        # A task has one or two kinds of recording.
        - data/raw/${item.kinds.0}
        - data/raw/${item.kinds.-1}
      params:
        - profile
        - tasks.${key}.kinds
        - tasks.${key}.minimum_examples
      outs:
        - data/validated/${key}.json

  preprocess:
    foreach: ${tasks}
    do:
      cmd: quietmark stage preprocess ${key}
      deps:
        - build/code/${key}/preprocess.txt
        - data/validated/${key}.json
      outs:
        # Kept between runs, so that only new recordings are worked on.
        - data/preprocessed/${key}: {persist: true}

  features:
    foreach: ${tasks}
    do:
      cmd: quietmark stage features ${key}
      deps:
        - build/code/${key}/features.txt
        - data/validated/${key}.json
        - data/preprocessed/${key}
      params:
        - profile
        - tasks.${key}.features
      outs:
        - data/features/${key}

  train:
    foreach: ${tasks}
    do:
      cmd: quietmark stage train ${key}
      deps:
        - build/code/${key}/train.txt
        - data/features/${key}
      params:
        - profile
        - seed
        - tasks.${key}.train
      outs:
        - data/contests/${key}
        - models/${key}

  evaluate:
    foreach: ${tasks}
    do:
      cmd: quietmark stage evaluate ${key}
      deps:
        - build/code/${key}/evaluate.txt
        - data/features/${key}
        - data/contests/${key}
        - models/${key}
      params:
        - profile
        - seed
        - tasks.${key}.train
      outs:
        - results/${key}/reports
      metrics:
        - results/${key}/metrics.json
      plots:
        - results/${key}/plots

  gaze-study:
    desc: Where judges and skaters look; on data/raw once that holds gaze. Blank without goe.
    cmd: quietmark stage gaze-study
    deps:
      - build/code/gaze-study.txt
      - data/validated/goe.json
    outs:
      - results/gaze-study

  release:
    desc: Register the winners, and build the Bento of the champions unless the store has it.
    cmd: quietmark stage release
    always_changed: true
    deps:
      - models
      - results
