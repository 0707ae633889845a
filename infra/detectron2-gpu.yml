# The paper's models on an NVIDIA GPU. detectron2 is not on PyPI. See docs/paper.md.
name: formnlu-detectron2
channels: [conda-forge]
dependencies:
  - python=3.12
  - detectron2=0.6=cuda*
  - pytorch>=2.9=cuda*
  - pip
