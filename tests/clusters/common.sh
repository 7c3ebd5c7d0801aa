# shellcheck shell=bash disable=SC2034
# What the optional parts of scripts/test share. TWINTRACK_BUILD names another build to test than build/.
set -euo pipefail
source_folder=$(realpath "$(dirname "$0")/../..")
build=${TWINTRACK_BUILD:-$source_folder/build}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/twintrack
export OMP_WAIT_POLICY=passive

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Takes the name of a folder in the cache, and packages of conda-forge.
fetch() {
  [[ -d $cache/$1/conda-meta ]] ||
    micromamba create --yes --quiet --prefix "$cache/$1" --override-channels --channel conda-forge "${@:2}"
}

# Builds the command and the named test suites in build-$1, and runs those suites and the golden values. The options for
# CMake follow.
build_and_test() {
  local folder=$source_folder/build-$1 suites
  read -ra suites <<<"$2"
  cmake -S "$source_folder" -B "$folder" -G Ninja -DCMAKE_UNITY_BUILD=ON -DTWINTRACK_BENCHMARKS=OFF -DTWINTRACK_MPI=OFF \
    --log-level=WARNING "${@:3}"
  cmake --build "$folder" --parallel "$(nproc)" --target twintrack "${suites[@]/#/test_}"
  ctest --test-dir "$folder" --output-on-failure --tests-regex "^(golden|${2// /|})$"
}

# Starts the script again with a network, processes and mounts of its own, which end with it. Leaves it in a scratch
# folder with events.h5 and their expected.h5.
isolate() {
  if (($$ != 1)); then
    ((EUID == 0)) || fail "$0 makes namespaces, for which it must be root"
    exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0"
  fi
  mount -t tmpfs none /run
  export TMPDIR=/run/scratch PATH=$build/bin:$PATH
  mkdir $TMPDIR
  cd $TMPDIR
  ip link set lo up
  printf '127.0.0.1 localhost\n10.0.0.1 node1\n10.0.0.2 node2\n' >hosts
  mount --bind hosts /etc/hosts
  twintrack simulate --detector alice-its --frames 1 --one-collision-per-frame --dndeta 100 --events 300 -o events.h5
  twintrack run its events.h5 -o expected.h5 --backend reference
}

# Takes what is awaited, in words, and a command that succeeds once it is there.
await() {
  local deadline=$((SECONDS + 300))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "no $1: $(tail -n 20 ./*.log)"
    sleep 0.05
  done
}
