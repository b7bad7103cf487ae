# Decides whether a failed attempt is followed by another, and waits until that may start.

sw_first_pause=2
sw_longest_pause=600

# Whether the epoch and step $1 and $2 lie beyond $3 and $4. It gives 2 if nothing tells.
sw_is_further() {
  awk -v epoch="$1" -v step="$2" -v old_epoch="$3" -v old_step="$4" 'BEGIN {
    if (epoch step == "--") exit old_epoch old_step == "--" ? 2 : 1
    if (epoch != "-" && old_epoch != "-" && epoch + 0 != old_epoch + 0) exit epoch + 0 < old_epoch + 0
    if (step != "-" && old_step != "-") exit step + 0 <= old_step + 0
    if (step old_step == "--" && epoch == old_epoch) exit 2
    exit !(step != "-" || old_epoch old_step == "--")
  }'
}

# What is left of a failed attempt may hold the GPUs' memory, or a port. $2 is the pid of its command.
sw_end_leftovers() {
  [ -z "$(sw_started "$2")" ] || set -- "$1"
  set -- "$@" $(sw_carriers "$folder")
  [ $# -lt 2 ] || sw_signal "$@" >/dev/null
}

# Prints `go` and the checkpoint, if any, when the next attempt may start. $1 is how many may follow the
# first, $2 the failed one's exit status, $3 its pid, and $4 the GPUs. $5 is set if it needs the checkpoint.
sw_wait_for_retry() {
  retries=$1 status=$2 pid=$3 devices=$4 needs_checkpoint=$5 attempt=$(sw_attempts "$folder")
  set -- $(sw_progress "$(sw_last_log "$folder")")
  before=$(sed -n 's/^[0-9]* end [0-9]* //p' "$folder/events" | tail -n 1)
  # Without a record of the attempts, there would be no end to them.
  sw_event end "$status" "$1" "$2" && [ "$attempt" -ge 1 ] || return 1
  [ "$attempt" -le "$retries" ] || { sw_event gave-up limit; return 1; }

  # To start over could overwrite what the run has saved.
  checkpoint=$(sw_find_checkpoint) || [ -z "$needs_checkpoint" ] || { sw_event gave-up checkpoint; return 1; }
  if [ -n "$before" ]; then
    sw_is_further "$1" "$2" $before
    case $? in
    0) ;;
    # Where the log shows no steps, a new checkpoint shows progress.
    2) [ "$checkpoint" -nt "$folder/retried" ] || { sw_event gave-up progress; return 1; } ;;
    *) sw_event gave-up progress; return 1 ;;
    esac
  fi

  pause=$(awk -v first=$sw_first_pause -v longest=$sw_longest_pause -v attempt="$attempt" \
    'BEGIN { pause = first * 3 ^ (attempt - 1); print (pause < longest ? pause : longest) }')
  sw_waits - retry "$pause"
  sw_end_leftovers TERM "$pid"
  while [ "$pause" -gt 0 ] && sw_is_wanted; do
    sleep 1
    pause=$((pause - 1))
  done
  sw_end_leftovers KILL "$pid"
  sw_is_wanted && true >"$folder/retried" && true >"$folder/output.$((attempt + 1)).log" && sw_event start $devices || return 1
  sw_event checkpoint "$checkpoint"
  printf 'go %s\n' "$checkpoint"
}
