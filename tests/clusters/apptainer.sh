#!/usr/bin/env bash
# Builds packaging/twintrack.def on a Debian 12 from debootstrap, in place of Docker's, and tracks events in the image.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

((EUID == 0)) || fail "debootstrap must be root"
command -v debootstrap >/dev/null || fail "install debootstrap"
fetch apptainer apptainer
PATH=$PATH:$cache/apptainer/bin
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
cd "$scratch"

cpack --config "$build/CPackConfig.cmake" -G DEB -B "$scratch"
debootstrap --variant=minbase bookworm debian >debootstrap.log
cp -r /etc/apt/apt.conf.d debian/etc/apt/
apptainer build --sandbox --build-arg bootstrap=localimage --build-arg from="$scratch/debian" \
  --build-arg package="$(echo twintrack_*.deb)" image "$source_folder/packaging/twintrack.def"

apptainer run image simulate --detector alice-its --preset pp --events 2 -o events.h5
apptainer run image validate its events.h5 --device host
