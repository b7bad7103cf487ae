# Samples the Slurm job $1, of $2 nodes, with the working folder $3 and in the cluster $4, on this node:
# once for each line of input, and until that ends. SLURM_JOB_ID is unset here, so only the job's own
# processes carry it.

[ "${SLURM_LOCALID:-0}" = 0 ] || exit 0
sw_gpus=$(mktemp -d "${TMPDIR:-/tmp}/stepwatch-gpu.XXXXXXXX") || exit
trap 'rm -rf "$sw_gpus"' EXIT
trap exit HUP INT TERM PIPE
[ "$2" = 1 ] || sw_node=$SLURMD_NODENAME
[ "$SLURM_NODEID" = 0 ] && sw_disk=$3
sw_cluster=$4

# A node may serve two clusters, each with a job of this number. A step that joined the job names none.
sw_job_pids() {
  set -- $(grep -l -s -z -x "SLURM_JOB_ID=$1" /proc/[0-9]*/environ)
  [ -z "$sw_cluster" ] || [ $# = 0 ] || set -- $(
    grep -l -s -z -x -F "SLURM_CLUSTER_NAME=$sw_cluster" "$@"
    grep -L -s -z '^SLURM_CLUSTER_NAME=' "$@"
  )
  printf '%s\n' "$@" | cut -d / -f 3
}

while read -r _; do
  sw_sample $(sw_job_pids "$1") </dev/null
  sw_activity "$sw_gpus/activity" </dev/null
done
