#!/usr/bin/env bash
# The manual's job script, on a Slurm of one node without GPUs. The job is requeued midway, and must resume.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

command -v slurmctld slurmd sbatch munged >/dev/null || fail "install slurmctld, slurmd, slurm-client and munge"
isolate
hostname node1
ip address add 10.0.0.1/32 dev lo

mungekey --create --keyfile munge.key
munged --foreground --force --key-file=munge.key --socket="$PWD/munge.socket" --pid-file=munge.pid \
  --seed-file=munge.seed &>munge.log &
await "munge" test -S munge.socket

export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=node1
AuthInfo=socket=$PWD/munge.socket,cred_expire=10
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
TmpFS=$PWD
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
NodeName=node1 CPUs=2
PartitionName=all Nodes=node1 Default=YES
END
slurmctld -D &>slurmctld.log &
slurmd -D &>slurmd.log &
is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
await "idle node" is_idle

# Small batches leave time for the requeue.
sed -n '/^#!\/bin\/bash/,/^srun/p' "$source_folder/docs/clusters.md" |
  sed '/--gpus-per-task/d; s/--device gpu/--device host --batch 1/' >job.sh
export OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_pml=ob1 OMP_NUM_THREADS=1
job=$(sbatch --parsable --nodes=1 --ntasks-per-node=2 --cpus-per-task=1 --output=job.log --open-mode=append job.sh)

has_progress() { (($(stat -c %s tracks.h5.checkpoint 2>/dev/null || echo 0) > $(stat -c %s expected.h5) / 4)); }
is_in_state() { scontrol show job "$job" | grep -qE "JobState=($1)"; }
await "checkpoint" has_progress
scontrol requeue "$job"
await "requeue" is_in_state PENDING
[[ ! -e tracks.h5 ]] || fail "the job had finished before the requeue"
await "end of the job" is_in_state 'COMPLETED|FAILED'

cat job.log
is_in_state COMPLETED || fail "the job has failed"
grep -q 'resuming after [1-9]' job.log || fail "the job has not resumed"
grep -q 'in 2 ranks' job.log || fail "the ranks have not shared the run"
twintrack diff expected.h5 tracks.h5
[[ $(echo tracks.h5*) == tracks.h5 ]] || fail "left over: $(echo tracks.h5.*)"
