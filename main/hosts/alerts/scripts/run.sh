# Tells the end of a launched run, and a long silence. It is a process of its own beside the wrapper.

sw_look_seconds=2

sw_tell_silence() {
  sw_log=$(sw_last_log "$folder")
  sw_describe_log "$sw_log"
  sw_tell finding "No output for $(sw_duration "$1")$position" "$step" "silence-${sw_log##*/}-$(($(wc -c <"$sw_log")))"
}

# The time in which its attempts ran, without the waits before and between them.
sw_seconds_run() {
  { cat "$folder/events" || echo "$began start"; echo "$1 end"; } |
    awk '$2 == "start" { from = $1 } $2 == "end" && from { sum += $1 - from; from = 0 } END { printf "%.0f", sum / 1000 }'
}

sw_tell_end() {
  outcome=$1 status=$(sw_exit_field "$folder" status) ended=$(sw_exit_field "$folder" time) attempts=$(sw_attempts "$folder")
  took=$(sw_duration "$(sw_seconds_run "${ended:-$(now)}")")
  [ "${attempts:-1}" -le 1 ] || took="$took in $attempts attempts"
  sw_describe_log "$(sw_last_log "$folder")"
  case $outcome:$status in
  succeeded:*) text="Took $took" ;;
  failed:0) text="$(sw_describe_hidden_failure) · ran for $took" ;;
  failed:*) text="Exited with status $status · ran for $took" ;;
  vanished:*) outcome=failed text="The process vanished without leaving a result · ran for $took" ;;
  cancelled:*)
    if [ -s "$folder/stop.reason" ]; then
      text="Stopped by $(tr -c -d 'A-Za-z0-9 .:' <"$folder/stop.reason") · ran for $took"
    elif grep -q '^[0-9]* refused' "$folder/events"; then
      text='Not started, since a run that it waited for did not succeed'
    else
      return
    fi
    ;;
  *) return ;;
  esac
  sw_tell "$outcome" "$text$position" "$step" end
}

# $1 is the length of a long silence, in seconds. One that the run came back from is ordinary from then on.
sw_watch_run() {
  folder=${alerts%/*} limit=$1 began=$(now) silent=0 looks=0 signs= is_told=
  while outcome=$(sw_outcome "$folder") && [ -z "$outcome" ]; do
    sleep $sw_look_seconds
    silent=$((silent + sw_look_seconds)) looks=$((looks + 1))
    [ $((looks % 5)) = 0 ] || [ $silent -ge "$limit" -a -z "$is_told" ] || continue
    new_signs=$(sw_signs_of_life "$folder")
    if [ "$new_signs" != "$signs" ] || tail -n 1 "$folder/events" | grep -q '^[0-9]* waits'; then
      [ -z "$is_told" ] || limit=$((silent * 3))
      signs=$new_signs silent=0 is_told=
    elif [ $silent -ge "$limit" ] && [ -z "$is_told" ]; then
      sw_tell_silence $silent
      is_told=1
    fi
  done
  sw_tell_end "$outcome"
  rm -f "$alerts"/*.url
}
