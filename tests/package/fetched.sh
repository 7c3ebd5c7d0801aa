#!/usr/bin/env bash
# The examples fetch twintrack from a git URL and build it with g++ and no option of twintrack's, under careless flags.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

commit_working_tree

cat >careless.cmake <<'END'
add_compile_options(-ffast-math)
add_link_options(-ffast-math)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
END
unwanted=()
for package in Boost benchmark Eigen3 CLI11 MPI OpenMP; do unwanted+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON"); done
cp -r "$source_folder/apps/examples" parent
cmake -S parent -B examples -DTWINTRACK_GIT="file://$scratch/twintrack.git" --no-warn-unused-cli "${unwanted[@]}" \
  -DCMAKE_PROJECT_twintrack_examples_INCLUDE="$scratch/careless.cmake" -DCMAKE_CXX_FLAGS="-O0 -ffinite-math-only" \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_INSTALL_LIBDIR=lib64
cmake --build examples --parallel "$(nproc)"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' examples/CMakeCache.txt || fail "the parent's build type has changed"
[[ ! -e examples/CPackConfig.cmake && ! -e examples/_deps/twintrack-build/bin/twintrack ]] || fail "more than the library"

main_job "$build"
check_examples examples auto

# A parent that installs its programs needs the library too.
cmake --install examples --prefix "$scratch/installed" >/dev/null
[[ -f installed/lib64/libtwintrack.so ]] || fail "the parent's installation lacks the library"
