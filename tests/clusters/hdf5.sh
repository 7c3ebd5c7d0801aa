#!/usr/bin/env bash
# The readers and writers with HDF5 1.14. Debian 12 has 1.10, and newest-gcc.sh tests version 2.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

fetch hdf5-1.14 'hdf5=1.14=nompi*'
build_and_test hdf5 "io cli" -DTWINTRACK_OFFLOAD=OFF -DHDF5_ROOT="$cache/hdf5-1.14" -DHDF5_NO_FIND_PACKAGE_CONFIG_FILE=ON \
  -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 "$@"
