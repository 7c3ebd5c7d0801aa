#!/usr/bin/env bash
# pip installs the package from the folder and from a git URL. Each time, it and its command work outside the checkout.
# Usage: tests/package/pip.sh SOURCE, after scripts/setup --lint. CMAKE_ARGS reaches both builds.
set -- "$1" "$1/build" lib auto
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"
unset CC CXX # the package chooses
commit_working_tree

# Each environment is new, and sees the packages that scripts/setup has installed, so the test needs no network.
python=${XDG_CACHE_HOME:-$HOME/.cache}/twintrack/python/bin/python
for origin in "$source_folder" "git+file://$scratch/twintrack.git"; do
  prefix=$scratch/environment
  "$python" -m venv --clear --without-pip "$prefix"
  "$python" -c 'import site; print(site.getsitepackages()[0])' >"$(echo "$prefix"/lib/python*/site-packages)/setup.pth"
  "$prefix/bin/python" -m pip install --no-build-isolation --no-index --no-cache-dir "$origin"
  check_self_contained "$(echo "$prefix"/lib/python*/site-packages/twintrack)"

  "$prefix/bin/twintrack" devices
  main_job "$prefix"
  "$prefix/bin/python" -c '
import twintrack
events = twintrack.read_events("events.h5")
twintrack.Tracker(events.detector, "its").run(events.to_pandas(), events=events.to_pandas("events")).write("python.h5")'
  "$prefix/bin/twintrack" diff reference.h5 python.h5
  "$prefix/bin/python" "$source_folder/apps/examples/spectra.py" spectra.png 20
done
