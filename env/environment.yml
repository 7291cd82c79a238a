# What env/setup puts in build/conda where the system lacks it and apt is out of reach.
# A site's own compiler, MPI and CUDA still build the programs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake >=3.20
  - make
  - cxx-compiler
  - cli11 >=2.1
  - cpp-expected
  - fmt
  - nlohmann_json
  - tomlplusplus
  - openmpi
  # For the tests
  - gtest
  - gmock
  - rapidcheck
  - numpy
  - scipy
  - pytest
