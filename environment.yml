# From the project's root: conda env create -f environment.yml
name: csrbm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # Snakemake is not on conda-forge.
  - pip:
      - -r requirements.txt
      - -e .
