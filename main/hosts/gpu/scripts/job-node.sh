# Samples the Slurm job $1, of $2 nodes and with the working folder $3, on this node: once for each
# line of input, and until that ends. SLURM_JOB_ID is unset here, so only the job's own processes carry it.

[ "${SLURM_LOCALID:-0}" = 0 ] || exit 0
sw_gpus=$(mktemp -d "${TMPDIR:-/tmp}/stepwatch-gpu.XXXXXXXX") || exit
trap 'rm -rf "$sw_gpus"' EXIT
trap exit HUP INT TERM PIPE
[ "$2" = 1 ] || sw_node=$SLURMD_NODENAME
[ "$SLURM_NODEID" = 0 ] && sw_disk=$3

while read -r _; do
  sw_sample $(grep -l -s -z -x "SLURM_JOB_ID=$1" /proc/[0-9]*/environ | cut -d / -f 3) </dev/null
  sw_activity "$sw_gpus/activity" </dev/null
done
