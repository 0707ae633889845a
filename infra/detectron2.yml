# The paper's layout models on a CPU. detectron2 is not on PyPI. See docs/paper.md.
name: formnlu-detectron2
channels: [conda-forge]
dependencies:
  - python=3.12
  - detectron2=0.6=cpu*
  - pytorch>=2.9=cpu*
  - pip
