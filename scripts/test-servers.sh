#!/usr/bin/env bash
# Tests `warptest remote` and `warptest cluster` against an sshd and a one-node Slurm that it starts on loopback.
# On Debian it needs: openssh-server openssh-client slurmctld slurmd slurm-client munge.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin
dir=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$dir"' EXIT
chmod 755 "$dir"
user=$(id -un)
port=$((20000 + RANDOM % 10000))

# await NAME COMMAND...
await() {
  for _ in $(seq 150); do "${@:2}" >/dev/null 2>&1 && return; sleep 0.2; done
  echo "$1 did not start:" >&2
  tail -n 20 "$dir"/*.log >&2
  exit 2
}

for key in host user; do ssh-keygen -q -t ed25519 -N '' -f "$dir/$key"; done
echo "box $(cat "$dir/host.pub")" >"$dir/known_hosts"
mkdir "$dir/remote-tmp" "$dir/state" "$dir/spool"
cat >"$dir/ssh_config" <<EOF
Host box
  HostName 127.0.0.1
  Port $port
  HostKeyAlias box
  IdentityFile $dir/user
  IdentitiesOnly yes
  UserKnownHostsFile $dir/known_hosts
  BatchMode yes
EOF
[ "$user" != root ] || mkdir -p /run/sshd
"$(command -v sshd)" -D -e -f /dev/null -o "ListenAddress=127.0.0.1:$port" -o "HostKey=$dir/host" -o "AuthorizedKeysFile=$dir/user.pub" \
  -o PasswordAuthentication=no -o KbdInteractiveAuthentication=no -o UsePAM=yes -o StrictModes=no -o PidFile=none \
  -o "SetEnv=TMPDIR=$dir/remote-tmp" 2>"$dir/sshd.log" &
await sshd ssh -F "$dir/ssh_config" box true

mungekey --create --keyfile "$dir/munge.key"
munged --foreground --force --key-file "$dir/munge.key" --socket "$dir/munge" --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed" 2>"$dir/munged.log" &
await munged munge --socket "$dir/munge" --no-input

# Two device files stand for GPUs, so that Slurm hands them out as it would real ones.
echo 'Name=gpu File=/dev/null
Name=gpu File=/dev/zero' >"$dir/gres.conf"
export SLURM_CONF=$dir/slurm.conf
cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$((port + 1))
SlurmdPort=$((port + 2))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$dir/munge
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:2
PartitionName=gpu Nodes=localhost Default=YES
EOF
slurmctld -D 2>"$dir/slurmctld.log" &
slurmd -D -N localhost 2>"$dir/slurmd.log" &
await Slurm sh -c 'sinfo --noheader --format=%t | grep -qx idle'

WARPTEST_TEST_SERVERS=$dir go test -count=1 ./cmd/warptest -run '^TestServers$' "$@"
