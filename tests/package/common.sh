# shellcheck shell=bash disable=SC2034
# What the tests of the packages share. Each takes SOURCE BUILD LIBDIR DEVICE, and works in a folder outside both.
set -euo pipefail
source_folder=$1 build=$2 libdir=$3 device=$4
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CXX=g++ CC=gcc CMAKE_GENERATOR=Ninja

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Makes twintrack.git from the working tree's files, as the checkout may have uncommitted ones or no history.
commit_working_tree() {
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  git init --quiet --bare --initial-branch main twintrack.git
  mkdir -p twintrack.git/info
  echo "/${build#"$source_folder"/}/" >twintrack.git/info/exclude
  local in_tree=(git -C "$source_folder" --git-dir "$scratch/twintrack.git" --work-tree .)
  "${in_tree[@]}" add --all
  "${in_tree[@]}" -c user.name=test -c user.email=test@localhost commit --quiet --message "The working tree"
}

# Runs the main job with the command in the prefix $1, and leaves events.h5 and tracks.csv.
main_job() {
  local twintrack=$1/bin/twintrack
  "$twintrack" simulate --detector alice-its --preset pp --frames 8 --events 2 -o events.h5
  "$twintrack" run its events.h5 --backend reference -o reference.h5
  "$twintrack" run its events.h5 --device "$device" -o tracks.h5
  "$twintrack" diff reference.h5 tracks.h5
  "$twintrack" export tracks.h5 --tracks tracks.csv
  (($(wc -l <tracks.csv) > 20)) || fail "too few tracks"
}

# Holds the examples in the folder $1 to the truth and to tracks.csv, on the device $2.
check_examples() {
  "$1/from_memory" "$2" | tee helices.txt
  grep -q '^12 tracks' helices.txt || fail "from_memory lost a helix"
  grep -qx 'pT 1.5 GeV, eta -0.34, charge -1, hits 300 301 302 303 304 305 306' helices.txt || fail "wrong helix"
  "$1/from_file" its events.h5 "$2" | cmp - <(cut -d , -f 1-8 tracks.csv) || fail "from_file differs from the command"
  "$1/from_columns" its events.h5 "$2" | tail -n +2 | cut -d , -f 1,2 |
    cmp - <(tail -n +2 tracks.csv | cut -d , -f 1 | uniq -c | awk '{ print $2 "," $1 }') || fail "from_columns differs"
}

# No program or library in the prefix $1 may lead back to where it was made.
check_self_contained() {
  local file paths
  for file in "$1/bin"/* "$1/$libdir"/*.so; do
    paths=$(readelf --dynamic "$file" | grep -E 'RUNPATH|RPATH')
    [[ $paths != *"$build"* && $paths != *"$source_folder"* ]] || fail "$file has $paths"
    [[ $(ldd "$file") != *"not found"* ]] || fail "$file lacks a library: $(ldd "$file")"
  done
  if grep -srF -e "$build" -e "$source_folder" "$1/$libdir/cmake"; then fail "the CMake package names the checkout"; fi
}
