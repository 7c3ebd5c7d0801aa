# Build with: rattler-build build --recipe apps/python/conda --channel conda-forge
# conda-forge's LLVM has no offload runtime, so this package has the reference and the host device, and no GPU images.
package:
  name: twintrack
  version: 0.2.0

source:
  path: ../../..

build:
  number: 0
  skip: not linux
  script: ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation --config-settings cmake.define.TWINTRACK_MPI=OFF

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
  host:
    - python
    - pip
    - scikit-build-core >=1.0
    - nanobind >=2.12,<3
    - cli11
    - eigen 3.*
    - fmt 11.*
    - hdf5 1.14.* nompi*
    - nlohmann_json
    - tomlplusplus
    - xxhash
    - zlib
  run:
    - python
    - numpy >=1.24

tests:
  - python:
      imports: [twintrack]
  - script:
      - twintrack selftest
      - python -c "import twintrack as t; e = t.simulate('alice-its', 'e.h5', preset='pp', frames=8); assert len(t.Tracker(e.detector, 'its').run(e).to_numpy()['pt']) > 20"

about:
  summary: Charged-particle track reconstruction with the same bits on CPUs and GPUs
