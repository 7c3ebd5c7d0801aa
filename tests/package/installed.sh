#!/usr/bin/env bash
# `cmake --install` and the archive give one tree. Moved elsewhere, it runs the main job and builds its own examples.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$scratch/installed" >/dev/null
cpack --config "$build/CPackConfig.cmake" -G TGZ -B "$scratch/packages"
prefix="$scratch/another prefix"
mkdir "$prefix"
tar -xf packages/twintrack-*.tar.gz -C "$prefix" --strip-components 1
diff -r installed "$prefix"
rm -r installed packages
check_self_contained "$prefix"
diff -r "$source_folder/data/detectors" "$prefix/share/twintrack/detectors"
diff -r "$source_folder/docs" "$prefix/share/doc/twintrack/docs"
diff -r "$source_folder/runtime/include" "$prefix/include"

library=$prefix/$libdir/libtwintrack.so
if nm --dynamic --defined-only --demangle "$library" | grep -vE '^\S+ . ([a-z ]+ for )?twintrack::v1::'; then
  fail "the library exports more than its interface"
fi
if ldd "$library" | grep -E 'libmpi|libomp'; then fail "the library needs MPI or OpenMP"; fi

printf 'x,y,z\n23.4,0,1\n31.4,0.1,1.3\n' >hits.csv
"$prefix/bin/twintrack" import --detector "$prefix/share/twintrack/detectors/alice-its.toml" hits.csv -o imported.h5
"$prefix/bin/twintrack" run its imported.h5 -o none.h5
main_job "$prefix"
[[ $device == auto ]] || "$prefix/bin/twintrack" validate its events.h5 --device "$device"

cmake -S "$prefix/share/doc/twintrack/examples" -B examples -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_STANDARD=17 \
  -DCMAKE_CXX_EXTENSIONS=OFF -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON -DCMAKE_CXX_FLAGS="-Wall -Wextra -Wpedantic -Werror" \
  -Dtwintrack_DIR="$prefix/$libdir/cmake/twintrack"
cmake --build examples
check_examples examples "$device"

# A program that wraps dlopen, as under AddressSanitizer, hides the library's own folder from the search.
outside=$(patchelf --print-rpath "$library")
patchelf --set-rpath "${outside#\$ORIGIN:}" "$(realpath "$library")"
check_examples examples "$device"
