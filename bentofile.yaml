# `dvc repro` and `quietmark package` fill bento/ with the club's code and the champions.
service: bento.service:Quietmark
name: quietmark
# Without a description BentoML would copy in the workspace's README.
description: Quiet Eye, shot and jump feedback for a club.
include:
  - /bento/
exclude:
  - /bento/tag.txt
python:
  requirements_txt: bento/requirements.txt
  lock_packages: false  # they are pinned already, and locking needs the network
