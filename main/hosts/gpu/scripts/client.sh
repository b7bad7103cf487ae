# Prints the latest reading of the sampler in the folder $1, and starts the sampler if there is none.
# It never waits for the driver. Before the first reading it prints nothing.
sw_gpu_reading() (
  PATH=$PATH:/usr/lib/wsl/lib
  command -v nvidia-smi >/dev/null || { echo 'status 127'; exit; }
  umask 077
  { [ -d "$1" ] || mkdir -p "$1"; } && true >"$1/wanted" || { echo 'status unwritable'; exit; }
  if sw_is_locked "$1"; then
    cat "$1/latest"
  elif printf %s "$sw_gpu_sampler" >"$1/sampler.$$" && mv -f "$1/sampler.$$" "$1/sampler.sh"; then
    # The sampler is shared by all runs, so it inherits neither this run's session nor its
    # environment.
    env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" "$(command -v setsid || command -v nohup)" \
      sh "$1/sampler.sh" "$1" </dev/null >/dev/null 2>&1 &
  else
    rm -f "$1/sampler.$$"
    echo 'status unwritable'
  fi
)

# Hosts may share a home folder, and a Slurm job may see only its own GPUs.
sw_gpu_folder() {
  printf '%s/gpu/%s' "$1" "$(uname -n)${SLURM_JOB_ID:+-$SLURM_JOB_ID}"
}
