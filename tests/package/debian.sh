#!/usr/bin/env bash
# The Debian package names what it needs, and runs the main job when unpacked anywhere.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cpack --config "$build/CPackConfig.cmake" -G DEB -B "$scratch/packages"
needs=$(dpkg-deb --field packages/twintrack_*.deb Depends)
echo "Depends: $needs"
[[ $needs == *libhdf5* && $needs == *libfmt* ]] || fail "the package does not ask for HDF5 and fmt"
[[ $device == auto || $needs == *libomp* ]] || fail "the package does not ask for LLVM's runtime"
dpkg-deb --extract packages/twintrack_*.deb root
check_self_contained "$scratch/root/usr"
main_job "$scratch/root/usr"
