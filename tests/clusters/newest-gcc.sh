#!/usr/bin/env bash
# The newest GCC and libraries of conda-forge, which has HDF5 2, with standard OpenMP on the host.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

fetch newest-gcc gcc_linux-64 gxx_linux-64 'hdf5>=2=nompi*' fmt cli11 tomlplusplus nlohmann_json xxhash zlib eigen libboost-devel
tools=$cache/newest-gcc
build_and_test newest-gcc "offload chain standard io cli" -DCMAKE_PREFIX_PATH="$tools" -DHDF5_ROOT="$tools" \
  -DCMAKE_DISABLE_FIND_PACKAGE_HepMC3=ON \
  -DCMAKE_C_COMPILER="$(echo "$tools"/bin/*-linux-gnu-gcc)" -DCMAKE_CXX_COMPILER="$(echo "$tools"/bin/*-linux-gnu-g++)" "$@"
