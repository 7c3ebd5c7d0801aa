#!/usr/bin/env bash
# Four ranks on two nodes, which are network namespaces with a cable between them and one file system.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

isolate
hostname node1
ip netns add node2
ip link add cable type veth peer name cable netns node2
ip address add 10.0.0.1/24 dev cable
ip link set cable up
ip -netns node2 address add 10.0.0.2/24 dev cable
ip -netns node2 link set cable up
ip -netns node2 link set lo up

# It takes the place of ssh.
cat >reach <<'END'
#!/bin/sh
node=$1
shift
exec ip netns exec "$node" unshare --uts sh -c "hostname $node; $*"
END
chmod +x reach

launch() {
  timeout 300 mpirun --allow-run-as-root --host node1:2,node2:2 -n 4 --bind-to none --mca plm_rsh_agent "$PWD/reach" \
    --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include cable --mca oob_tcp_if_include cable \
    -x PATH -x OMP_WAIT_POLICY -x OMP_NUM_THREADS=1 "$@"
}

launch twintrack run its events.h5 -o tracks.h5 --device host --mpi | tee run.log
grep -q 'in 4 ranks' run.log || fail "the ranks have not shared the run"
twintrack diff expected.h5 tracks.h5

# shellcheck disable=SC2016
launch sh -c 'exec twintrack run its events.h5 -o failed.h5 --mpi --device "$(hostname | sed "s/node1/host/; s/node2/99/")"' \
  &>failed.log && fail "a failure on the second node has gone unnoticed"
grep 'error in rank [23] of 4 on node2' failed.log || fail "$(cat failed.log)"
[[ ! -e failed.h5 ]] || fail "the failed run has left an output"
