# Tells the end of a Slurm job or of each task of an array, and a long silence. It runs on the login
# host, so the job's own script stays as it is, and a compute node needs no way out.

sw_poll_seconds=${STEPWATCH_SQUEUE_SECONDS:-60}

# Prints the id, state, seconds run and number of each task of the job. All scripts of the user share
# one answer of squeue, whose first line is its time.
sw_ask_queue() {
  sw_shared=${alerts%/*/*}/squeue.$(uname -n)
  read -r sw_asked_at <"$sw_shared" || sw_asked_at=0
  sw_age=$(($(now) - sw_asked_at))
  if [ "$sw_asked_at" -lt "$began" ] || [ $sw_age -lt 0 ] || [ $sw_age -ge $((sw_poll_seconds * 1000)) ]; then
    { now && squeue --me --noheader --all --array --states=all --format='%i %T %M %A'; } >"$sw_shared.$$" &&
      mv -f "$sw_shared.$$" "$sw_shared" || { rm -f "$sw_shared.$$"; return 1; }
  fi
  awk -v job="$job" '$1 == job || $1 == job "+0" || index($1, job "_") == 1 {
    count = split($3, parts, /[-:]/); seconds = 0
    for (at = 1; at <= count; at++) seconds = seconds * (count == 4 && at == 2 ? 24 : 60) + parts[at]
    sub(/\+0$/, "", $1)
    print $1, $2, seconds, $4
  }' "$sw_shared"
}

# Sets `sw_out` and `sw_err` to the logs of the task $1, whose number is $2. Slurm is asked once.
sw_logs_of_task() {
  [ -s "$alerts/log.$1" ] || scontrol show job "$2" |
    awk -v own="JobId=$2" '/^JobId=/ { isOwn = $1 == own } isOwn && /^ *Std(Out|Err)=/' >"$alerts/log.$1"
  sw_out=$(sed -n 's/^ *StdOut=//p' "$alerts/log.$1") sw_err=$(sed -n 's/^ *StdErr=//p' "$alerts/log.$1")
}

# Bars, Python's logging and tracebacks go to stderr, which may be a file of its own.
sw_describe_logs() {
  sw_describe_log "$sw_out"
  [ -s "$sw_err" ] && [ "$sw_err" != "$sw_out" ] || return 0
  if [ -z "$position" ]; then
    sw_describe_log "$sw_err"
  elif [ "$ending" = fine ]; then
    ending=$(tail -n 40 "$sw_err" | sw_read_progress | cut -d ' ' -f 3)
  fi
}

sw_check_silence() {
  sw_logs_of_task "$1" "$3"
  sw_out_size=$(($(wc -c <"$sw_out" || echo -1)))
  sw_size=$((sw_out_size + $(wc -c <"$sw_err" || echo 0)))
  read -r sw_old_size sw_since sw_limit sw_is_told <"$alerts/heard.$1" || sw_old_size= sw_limit=$limit sw_is_told=
  if [ "$sw_size" != "$sw_old_size" ] || [ "$2" -lt "$sw_since" ]; then
    [ -z "$sw_is_told" ] || [ "$2" -lt "$sw_since" ] || sw_limit=$((($2 - sw_since) * 3))
    echo "$sw_size $2 $sw_limit" >"$alerts/heard.$1"
  elif [ "$sw_size" -ge 0 ] && [ -z "$sw_is_told" ] && [ $(($2 - sw_since)) -ge "$sw_limit" ]; then
    echo "$sw_size $sw_since $sw_limit told" >"$alerts/heard.$1"
    sw_describe_logs
    sw_tell finding "No output for $(sw_duration $(($2 - sw_since)))$position · job $1" "$step" "$1-silence-log-$sw_out_size"
  fi
}

# Adds a line to the file `ended`: the kind of news, the task, its step and the text.
sw_note_end() {
  sw_logs_of_task "$1" "$4"
  sw_describe_logs
  case $2:$ending in
  COMPLETED:fine) kind=succeeded text="Took $(sw_duration "$3")" ;;
  COMPLETED:*) kind=failed text="$(sw_describe_hidden_failure) · ran for $(sw_duration "$3")" ;;
  *) kind=failed text="Slurm says $2 · ran for $(sw_duration "$3")" ;;
  esac
  echo "$kind $1 $step $text$position · job $1" >>"$alerts/ended"
}

# Tasks that end together share a message.
sw_tell_ends() {
  for sw_kind in failed succeeded; do
    sw_lines=$(grep "^$sw_kind " "$alerts/ended") || continue
    set -- $(echo "$sw_lines" | awk '{ print $2 "-end" }')
    sw_text=$(echo "$sw_lines" | head -n 1 | cut -d ' ' -f 4-)
    [ $# = 1 ] || sw_text="$sw_text · and $(($# - 1)) more of its array"
    sw_tell $sw_kind "$sw_text" "$(echo "$sw_lines" | head -n 1 | cut -d ' ' -f 3)" "$@"
  done
  rm -f "$alerts/ended"
}

# $1 is the length of a long silence, and $2 the job's id. Only sacct tells who cancelled a job, so
# that is left to Stepwatch, as is a job that leaves the queue unseen.
sw_watch_job() {
  limit=$1 job=$2 began=$(now) is_live=1
  while [ -n "$is_live" ] && [ -d "$alerts" ]; do
    sleep "$sw_poll_seconds"
    sw_ask_queue >"$alerts/tasks" || continue
    is_live=
    while read -r task state seconds number <&7; do
      case $state in
      CANCELLED | REVOKED) ;;
      COMPLETED | FAILED | TIMEOUT | DEADLINE | OUT_OF_MEMORY | NODE_FAIL | BOOT_FAIL | PREEMPTED)
        [ -e "$alerts/noted.$task" ] || sw_note_end "$task" "$state" "$seconds" "$number"
        true >"$alerts/noted.$task"
        ;;
      RUNNING) is_live=1; sw_check_silence "$task" "$seconds" "$number" ;;
      *) is_live=1 ;;
      esac
    done 7<"$alerts/tasks"
    sw_tell_ends
  done
  rm -f "$alerts"/*.url
}
