# Waits until a run may start: for the runs in its file `after`, and then for its GPUs.

# The driver is asked at most this often, in seconds, unless a claim has ended.
sw_driver_gap=3

sw_is_wanted() { [ -d "$folder" ] && [ ! -s "$folder/stop.request" ] && [ "$(sw_started "$wrapper")" = "$wrapper_started" ]; }

# Notes what the run waits for, and tells the wrapper, if that is news.
sw_waits() {
  [ "$*" != "$waited_for" ] || return 0
  sw_event waits "$@"
  echo waiting
  waited_for=$*
}

# Writes the state in which the run $1 ended to `after.ID`, once it has. $2 is its folder, if it has one here.
# Where there is a Stepwatch, it has the last word, since it reads all of a run's files.
sw_ask_about() {
  [ ! -e "$folder/after.$1" ] || return 0
  sw_seen=
  if [ -n "$2" ]; then
    # Whether a process lives costs more to find out than whether it has ended.
    sw_has_ended "$2" || [ $((tick % 3)) = 0 ] || return 0
    sw_seen=$(sw_outcome "$2")
    [ -n "$sw_seen" ] || return 0
  fi
  if [ -z "$judge" ]; then
    echo "$sw_seen" >"$folder/after.$1"
    return
  fi
  true >"$folder/after.$1"
  {
    until sw_state=$(eval "$judge $1") || [ -n "$sw_seen" ]; do sleep 10; done
    echo "${sw_state:-$sw_seen}" >"$folder/after.$1"
  } >/dev/null &
}

# Sets `pending` to the first run that has not ended. It fails if any has ended without success.
sw_check_runs() {
  pending=
  [ -s "$folder/after" ] || return 0
  while read -r sw_id sw_state sw_path <&7; do
    if [ "$sw_state" = - ]; then
      sw_ask_about "$sw_id" "$sw_path" 7<&-
      sw_state=
      [ ! -s "$folder/after.$sw_id" ] || read -r sw_state <"$folder/after.$sw_id"
    fi
    case $sw_state in
    succeeded) ;;
    '') pending=${pending:-$sw_id} ;;
    *) sw_event refused "$sw_id" "$sw_state"; return 1 ;;
    esac
  done 7<"$folder/after"
}

# Reads the GPUs into the file `gpus`. The driver may hang, and the run must still be cancellable.
sw_read_gpus() {
  rm -f "$folder/gpus"
  { sw_list_gpus >"$folder/gpus.part" && mv -f "$folder/gpus.part" "$folder/gpus"; } >/dev/null &
  sw_reader=$! sw_looks=0
  while [ -n "$(sw_started $sw_reader)" ] && sw_is_wanted; do
    sw_looks=$((sw_looks + 1))
    if [ $sw_looks -lt 40 ]; then sleep 0.05 || sleep 1; else sw_waits "$place" driver && sleep 1; fi
    [ $sw_looks != 70 ] || sw_signal KILL $sw_reader >/dev/null
  done
  [ -e "$folder/gpus" ]
}

# At the head of the queue: sets `devices` if enough GPUs are free, and could be claimed.
sw_take_gpus() {
  sw_taken=$(sw_claimed)
  [ "$sw_taken" != "$last_taken" ] || [ $((tick - read_at)) -ge $sw_driver_gap ] || return 1
  last_taken=$sw_taken read_at=$tick
  sw_read_gpus || { sw_waits "$place" driver; return 1; }
  sw_free=$(TAKEN=$(echo $sw_taken) awk '$1 == "free" && !index(" " ENVIRON["TAKEN"] " ", " " $3 " ")' "$folder/gpus")
  sw_count=$(echo "$sw_free" | grep -c .)
  [ "$sw_count" -ge "$gpus" ] || { sw_waits "$place" gpus "$sw_count"; return 1; }
  sw_free=$(echo "$sw_free" | head -n "$gpus")
  sw_claim $(echo "$sw_free" | cut -d ' ' -f 3) || return 1
  devices=$(echo $(echo "$sw_free" | cut -d ' ' -f 2) | tr ' ' ,)
}

# A run far back in the queue looks less often, unless it has been given another ticket.
sw_update_place() {
  read -r sw_ticket <"$folder/ticket"
  [ "$sw_ticket" != "$ticket" ] || [ $tick -ge $look_at ] || return 0
  ticket=$sw_ticket
  while :; do
    read -r place ahead sw_first <<END
$(sw_find_place)
END
    [ -n "$sw_first" ] && ! sw_is_holder_alive "$sw_first" && rm -f "$sw_first" || break
  done
  look_at=$((tick + 1 + (ahead > 150 ? 30 : ahead / 5)))
}

# Prints `waiting` if the run has to wait, and `go` with its GPUs when it may start. $1 is how many it
# needs, and $2 a command that prints the state in which a run ends.
sw_wait_for_turn() {
  gpus=$1 judge=$2 queue=$(sw_queue_folder)
  tick=0 look_at=0 read_at=-$sw_driver_gap place=- ticket= devices= waited_for= last_taken=
  [ "$gpus" = 0 ] || sw_join_queue || { sw_event refused - unwritable; return 1; }
  while sw_is_wanted && sw_check_runs; do
    [ "$gpus" = 0 ] || sw_update_place
    if [ -n "$pending" ]; then
      sw_waits "$place" after "$pending"
    elif [ "$gpus" != 0 ] && [ "$ahead" != 0 ]; then
      sw_waits "$place" turn "$ahead"
    elif [ "$gpus" = 0 ] || { sw_take_gpus && sw_is_wanted; }; then
      true >"$folder/started"
      sw_event start $devices
      echo "go $devices"
      return 0
    fi
    sleep 1
    tick=$((tick + 1))
    # Another program may have cleared the queue's folder.
    [ "$gpus" = 0 ] || [ -h "$queue/${folder##*/}" ] || sw_join_queue
  done
  [ "$gpus" = 0 ] || rm -f "$queue/${folder##*/}"
  # What is left of asking the driver or Stepwatch.
  sw_signal KILL $(sw_processes | awk -v own=$$ '$2 == own { print $1 }') >/dev/null
  return 1
}
