# What a run folder shows of its run, to a script on the same host. docs/data.md describes the files.

sw_event() { printf '%s %s\n' "$(now)" "$*" >>"$folder/events"; }

# Prints the number that the field $2 of the exit file in the run folder $1 holds, if the run has ended.
sw_exit_field() { sed -n "s/.*\"$2\":\([0-9][0-9]*\).*/\1/p" "$1/exit.json"; }

sw_has_ended() { grep -q '"status"' "$1/exit.json"; }

sw_attempts() { grep -c '^[0-9]* start' "$1/events"; }

sw_last_log() {
  sw_count=$(sw_attempts "$1")
  if [ "${sw_count:-0}" -gt 1 ]; then printf %s "$1/output.$sw_count.log"; else printf %s "$1/output.log"; fi
}

# Whether its wrapper or its command lives. Those of another machine cannot be judged, and count as alive.
sw_is_run_alive() {
  [ -e "$1/processes.json" ] || { [ -n "$(find "$1/run.json" -mmin -1)" ]; return; }
  { tr '{' '\n' <"$1/processes.json" && echo; } | grep '"pid"' | (
    while IFS= read -r identity; do
      case $identity in *"\"hostname\":\"$(uname -n)\""*) ;; *) exit 0 ;; esac
      case $identity in *"$(sw_boot)"*) ;; *) continue ;; esac
      pid=${identity#*\"pid\":} started=${identity#*\"started\":\"}
      started=${started%%\"*}
      [ -n "$started" ] && [ "$(sw_started "${pid%%,*}")" = "$started" ] && exit 0
    done
    exit 1
  )
}

# The pids that have the run's id in their environment. It finds orphans, on Linux only.
sw_carriers() {
  grep -l -a -F "STEPWATCH_RUN_ID=${1##*/}" /dev/null /proc/[0-9]*/environ | cut -d / -f 3
}

# Prints `succeeded`, `failed`, `cancelled`, `vanished` or `removed`, and nothing while the run goes on.
sw_outcome() {
  if [ ! -e "$1/run.json" ]; then
    echo removed
  elif ! sw_has_ended "$1" && sw_is_run_alive "$1"; then
    return
  elif ! sw_has_ended "$1"; then
    echo vanished
  elif [ -e "$1/stop.request" ] || [ "$(sw_exit_field "$1" status)" = 130 ] || grep -q '^[0-9]* refused' "$1/events"; then
    echo cancelled
  else
    case $(sw_exit_field "$1" status):$(sw_progress "$(sw_last_log "$1")") in
    0:*fine) echo succeeded ;;
    *) echo failed ;;
    esac
  fi
}

# Changes whenever the run prints, or writes to a file that it was seen to hold open.
sw_signs_of_life() {
  { sw_last_log "$1" && echo && sed -n 's/^open //p' "$1/activity" | tail -n 200; } |
    tr '\n' '\0' | xargs -0 ls -lnd | cksum
}
