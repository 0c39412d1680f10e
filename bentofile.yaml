# `dvc repro` and `quietmark package` fill bento/ with the club's code and the champions.
service: bento.service:Quietmark
name: quietmark
description: "file: bento/README.md"
include:
  - /bento/
exclude:
  - /bento/tag.txt
  - __pycache__/
python:
  requirements_txt: bento/requirements.txt
  lock_packages: false  # they are pinned already, and locking needs the network
