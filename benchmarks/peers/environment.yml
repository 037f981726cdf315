name: dcbr-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy
  - scipy
  - clarabel
  - pytorch-cpu
