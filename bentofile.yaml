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
  lock_packages: false  # bento/requirements.txt is pinned already, and locking needs the network
