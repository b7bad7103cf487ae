# The queue for a host's GPUs. It is a folder of links to run folders, and has no process and no lock.
# A run's `ticket` gives its place, its `claim` names the GPUs that it holds, and `started` ends its wait.

# A command may leave its trainer in the background, which then loads for a while before the driver lists it.
sw_loading_ms=120000
sw_leftover_ms=10000

# Every way into the host must find the same folder, and hosts may share a home folder.
sw_queue_folder() {
  printf '%s/queue/%s' "${STEPWATCH_HOME:-${STEPWATCH_REMOTE_HOME:-$HOME/.stepwatch}}" "$(uname -n)"
}

# Prints `free` or `busy`, the index and the UUID of each GPU that CUDA_VISIBLE_DEVICES lets through.
# It fails if the driver does. A container is not shown other people's processes, so use and memory count too.
sw_list_gpus() {
  PATH=$PATH:/usr/lib/wsl/lib
  sw_cards=$(nvidia-smi "$sw_gpu_query" "$sw_gpu_format") && sw_apps=$(nvidia-smi "$sw_app_query" "$sw_gpu_format") || return
  printf '%s\n%s\n' "$sw_apps" "$sw_cards" | awk -F ', *' -v most_busy="$sw_idle_percent" -v most_memory="$sw_idle_mebibytes" '
    function is_visible(  count, names, at) {
      if (!("CUDA_VISIBLE_DEVICES" in ENVIRON)) return 1
      count = split(ENVIRON["CUDA_VISIBLE_DEVICES"], names, / *, */)
      for (at = 1; at <= count; at++) if (names[at] == $1 || (names[at] ~ /^GPU-/ && index($2, names[at]) == 1)) return 1
      return 0
    }
    /^GPU-/ { used[$1] = 1 }
    /^[0-9]+,/ && $11 != "Enabled" && is_visible() {
      print (($2 in used) || $3 + 0 > most_busy || $4 + 0 > most_memory ? "busy" : "free"), $1, $2
    }'
}

sw_join_queue() {
  (umask 077 && mkdir -p "$queue") || return
  sw_last=$(cat "$queue"/*/ticket | sort -n | tail -n 1)
  printf '%s\n' "$queue" >"$folder/queue" && echo $((${sw_last:-0} + 1)) >"$folder/ticket" && ln -s "$folder" "$queue/"
}

# Prints this run's place among those that wait, how many of those ahead have its turn first, and the
# link to the first of them. One that waits for other runs keeps its place, and holds nobody up.
sw_find_place() {
  awk '
    function line_of(path,  text) { text = ""; getline text <path; close(path); return text }
    function exists(path,  text, status) { status = (getline text <path); close(path); return status >= 0 }
    function is_held(run,  line, words, path, held) {
      while ((getline line <(run "/after")) > 0) {
        split(line, words, " ")
        path = line
        sub(/^[^ ]* [^ ]* ?/, "", path)
        if (words[2] == "-" && line_of(run "/after." words[1]) == "" && line_of(path "/exit.json") !~ /status/) held = 1
      }
      close(run "/after")
      return held
    }
    BEGIN {
      own = line_of(ARGV[1] "/ticket")
      place = 1
      for (at = 2; at < ARGC; at++) {
        run = ARGV[at]
        if (run == ARGV[1] || exists(run "/started")) continue
        # A ticket is blank while it is written.
        ticket = line_of(run "/ticket")
        isAhead = own == "" || ticket == "" || ticket + 0 < own + 0 || (ticket + 0 == own + 0 && run < ARGV[1])
        if (!isAhead) continue
        place++
        if (is_held(run)) continue
        if (!ahead++ || ticket + 0 < lowest) { lowest = ticket + 0; first = run }
      }
      print place, ahead + 0, first
    }' "$queue/${folder##*/}" "$queue"/*
}

# Whether the run behind the link $1 still needs its place or its GPUs.
sw_is_holder_alive() {
  if sw_has_ended "$1"; then
    [ "$(sw_exit_field "$1" status)" = 0 ] && sw_grace=$sw_loading_ms || sw_grace=$sw_leftover_ms
    [ $(($(now) - $(sw_exit_field "$1" time))) -lt $sw_grace ] && [ -n "$(sw_carriers "$1")" ]
  else
    # A wrapper may have been killed just as it started its command.
    sw_is_run_alive "$1" || { [ -s "$1/claim" ] && sleep 1 && [ -n "$(sw_carriers "$1")" ]; }
  fi
}

# Prints the UUIDs that other runs hold, and takes the dead out of the queue.
sw_claimed() {
  for sw_run in "$queue"/*; do
    [ "${sw_run##*/}" != "${folder##*/}" ] && [ -s "$sw_run/claim" ] || continue
    if sw_is_holder_alive "$sw_run"; then cat "$sw_run/claim"; else rm -f "$sw_run"; fi
  done
}

# Takes the GPUs whose UUIDs are given. Each run writes its claim before it reads the others, so of two
# that want the same GPU at least one sees the other, and steps back.
sw_claim() {
  printf '%s\n' "$@" >"$folder/claim" && [ -h "$queue/${folder##*/}" ] &&
    ! sw_claimed | grep -q -x -F -f "$folder/claim" && return
  rm -f "$folder/claim"
  return 1
}
