#!/usr/bin/env bash
# Debian's Clang 22. It has no runtime for GPUs, so their kernels are only compiled, and the host device is run.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

# Its OpenMP would replace version 19's, so it is unpacked beside a copy of the compiler.
llvm=$cache/llvm-22/usr/lib/llvm-22
if [[ ! -x $llvm/bin/clang ]]; then
  mkdir -p "$cache/llvm-22"
  cd "$cache/llvm-22"
  apt-get download -qq libomp-22-dev liboffload-22 liboffload-22-dev lld-22 llvm-22
  for package in *.deb; do dpkg --extract "$package" .; done
  ln -sf /usr/lib/llvm-19/lib/libomp.so.5 "$llvm/lib/"
  find /usr/lib/llvm-22/lib -maxdepth 1 -name '*.so*' -exec cp -sn {} "$llvm/lib/" \;
  cp -an /usr/lib/llvm-22/lib/clang "$llvm/lib/"
  cp -an /usr/lib/llvm-22/bin "$llvm/"
fi

cd "$source_folder"
for architecture in sm_90 sm_100 gfx90a gfx942; do
  for source in offload/llvm/device.cpp offload/trial.cpp; do
    "$llvm/bin/clang++" -std=c++20 -O1 -Wall -Werror -I. -fopenmp --offload-arch=$architecture --offload-device-only \
      -nogpulib -nogpuinc -Wno-pass-failed -fopenmp-cuda-mode -S -emit-llvm -o /dev/null $source
  done
done

build_and_test newest-clang "offload chain llvm standard" -DCMAKE_C_COMPILER="$llvm/bin/clang" \
  -DCMAKE_CXX_COMPILER="$llvm/bin/clang++" "$@"
