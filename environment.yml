# The whole environment for Binder or `conda env create`. gensim has a Python 3.14 build only on conda-forge.
# `make` takes the conda packages from this file, and the rest from uv.lock.
name: postag
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - gensim=4.4.0
  - pip>=25.1
  - pip:
      - -e .[study]
