# conda env create -f environment.yml && conda activate wordpix
# make then uses this environment instead of .venv. Only requirements.lock pins exact versions.
name: wordpix
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - cloudpickle
  - defusedxml
  - distributed
  - dvc
  - hypothesis
  - joblib>=1.6
  - jupyterlab
  - matplotlib-base
  - mypy
  - nbval
  - nltk
  - numba>=0.61.2
  - numpy>=2.2
  - pandas
  - papermill
  - pillow>=11.3
  - platformdirs
  - pycocotools
  - pydantic>=2
  - pytest
  - pytest-xdist
  - ruamel.yaml
  - ruff
  - scikit-image
  - scikit-learn>=1.4
  - scipy
  - seaborn-base
  - textblob
  - threadpoolctl
  - tqdm
  - typer
  - pip
  - pip:
      - playwright  # conda-forge's package of this name is not the Python one
      - --editable .[dev]  # also brings pi-heif, which conda-forge lacks
