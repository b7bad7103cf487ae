# Runs one command, and writes its run folder (the first argument) without any help from Stepwatch.
# The second argument says how much of the diff to record; with 0, no packages are recorded either.
# The command and the set-up line come in the environment, so that no secret is written to disk.
# STEPWATCH_SETUP names the variables that hold the set-up, a line each.
# A run with a schedule has two more arguments: how many GPUs it needs, and how often it is retried.
# STEPWATCH_RESUME then holds the words to add, and STEPWATCH_RESUME_NEEDS is set if they name a checkpoint.

folder=$1 diff_bytes=$2 gpus=$3 retries=${4:-0}
command=$STEPWATCH_COMMAND
setup=$STEPWATCH_SETUP
resume=$STEPWATCH_RESUME
needs_checkpoint=$STEPWATCH_RESUME_NEEDS
unset STEPWATCH_COMMAND STEPWATCH_SETUP STEPWATCH_RESUME STEPWATCH_RESUME_NEEDS STEPWATCH_RUN_ID

# A signal that is sent to every process of a job is the command's to act on. The rest must outlast it.
on_signals() {
  for signal in HUP INT QUIT TERM USR1 USR2 ALRM VTALRM PROF XCPU ABRT SYS IO PWR 16; do
    command trap "$1" "$signal"
  done
  # Linux's real-time signals.
  signal=34
  while [ $signal -le 64 ] && command trap "$1" $signal; do signal=$((signal + 1)); done
}
on_signals :

identity() {
  started=$(sw_started "$1")
  boot=$(sw_boot)
  printf '{"pid":%s,"started":"%s","hostname":"%s","boot":%s}' "$1" "$started" "$(uname -n)" "$([ -n "$boot" ] && echo "\"$boot\"" || echo null)"
}

# Keeps draining the command's output when the log cannot be written. Notes about the gap count as
# output too.
write_log() {
  note='\n[stepwatch] some output could not be written here\n'
  until cat; do
    echo null 1<>"$folder/lost"
    true >"$folder/dropped"
    dd bs=65536 count=1 of=/dev/null
    # In a subshell, since a shell may keep what it could not print, and send it to the next file.
    (printf "$note") && printf "$note" >&4
  done
}

# A failed `cat` does not tell how much it dropped, so all that comes in is counted.
relay() {
  trap '' XFSZ
  on_signals ''
  exec 5>&1 >/dev/null
  received=$({ tee /dev/fd/4 | write_log >&5; } 4>&1 | wc -c)
  lost=$(($received - $(wc -c <"$log")))
  read -r so_far <"$folder/lost"
  if [ "$so_far" = null ] && [ "$lost" -gt 0 ]; then echo "$lost" 1<>"$folder/lost"; fi
}

# A mark records the time of the log bytes that follow its offset.
mark() {
  size=$(wc -c <"$log") && echo $size "$(now)" >>"$marks"
}

# SIGTERM to every process of the run, then SIGKILL to those left when the request's seconds are over.
stop() {
  left=$(sw_signal TERM "$child")
  waited=0
  while left=$(sw_tree "$child" $left | cut -d ' ' -f 1) && [ -n "$left" ]; do
    read -r grace <"$folder/stop.request"
    if [ "$waited" -ge "${grace%.*}" ]; then
      sw_signal KILL "$child" $left >/dev/null
      return
    fi
    sleep 1
    mark
    waited=$((waited + 1))
  done
}

# Runs a function apart from the command. Its file appears whole.
record() {
  name=$1
  shift
  "$@" >"$folder/$name.part" && mv -f "$folder/$name.part" "$folder/$name"
}

# The set-up line has chosen the PATH. A shell script may start its Python later, so that is looked for too.
record_environment() {
  eval "set -- $1 $command"
  for _ in 1 2 3 4 5 6 7 8 9 10; do [ -s "$folder/begun" ] || [ -z "$(sw_started "$child")" ] || sleep 0.1 || sleep 1; done
  [ ! -s "$folder/begun" ] || PATH=$(cat "$folder/begun"):$PATH
  record environment.txt sw_record_environment "$1" "$2"
}

note_activity() {
  sw_activity "$folder/activity" >/dev/null
  [ "$diff_bytes" != 0 ] && [ -z "$python" ] && [ -z "$(sw_started "$recorder")" ] && [ -e "$folder/begun" ] || return 0
  python=$(grep -l -E '^(python|pt_)' /dev/null $(echo "$sw_members" | sed 's|^\([0-9]*\).*|/proc/\1/comm|') | cut -d / -f 3 | sort -n | head -n 1)
  [ -z "$python" ] || record_environment "$python" &
}

watch() {
  # Caught, since the GPU sampler would inherit ignored signals.
  on_signals :
  sw_last_at=$(now) sw_last_cpu=0 sw_disk=$PWD sw_gpus=$(sw_gpu_folder "${folder%/runs/*}") ticks=0
  sleep 0.2
  sw_members=$(sw_tree "$child")
  note_activity
  while [ -n "$(sw_started "$child")" ]; do
    if [ -s "$folder/stop.request" ]; then
      stop
      return
    fi
    sleep 1
    mark
    ticks=$((ticks + 1))
    if [ $ticks -lt 60 ] || [ $((ticks % 5)) = 0 ]; then
      sw_sample "$child" >>"$folder/samples.jsonl"
      note_activity
    fi
    [ $((ticks % 2)) != 0 ] || sw_check_stop_rules $ticks
  done
}

note_processes() {
  printf '{"wrapper":%s,"child":%s}' "$(identity $$)" "$1" >"$folder/processes.part" &&
    mv -f "$folder/processes.part" "$folder/processes.json"
}

# Starts the command with the added words $1, and sets `child`. Only its processes carry the run's id.
start_command() {
  # Any login shell can pass this on. What its start-up files and the set-up line print stays apart.
  begin='exec sh -c '\''eval "$STEPWATCH_BEGIN"'\'
  # After the set-up, which may set these too. CUDA numbers GPUs as the driver does only in this order.
  chosen=${devices:+export CUDA_VISIBLE_DEVICES=$devices CUDA_DEVICE_ORDER=PCI_BUS_ID;}
  export STEPWATCH_LOG="$folder/pipe" STEPWATCH_BEGUN="$folder/begun"
  export STEPWATCH_BEGIN='printf %s "$PATH" >"$STEPWATCH_BEGUN"; exec >"$STEPWATCH_LOG" 2>&1; unset STEPWATCH_BEGIN STEPWATCH_BEGUN STEPWATCH_LOG '"$setup; $chosen exec $command $1"
  # Under eval, a line's comment or its last ; or & cannot reach what follows it.
  steps=
  for name in $setup; do steps="${steps}eval \"\$$name\" && "; done
  case $setup:${SHELL##*/} in
  :*) set -- sh -c "$begin" ;;
  *:bash | *:zsh) set -- "$SHELL" -l -i -c "$steps$begin" ;;
  *:csh | *:tcsh) set -- "$SHELL" -c "$steps$begin" ;;
  *) set -- "${SHELL:-sh}" -l -c "$steps$begin" ;;
  esac

  # sh starts a background command with these two ignored.
  if env --default-signal=INT,QUIT true; then set -- env --default-signal=INT,QUIT "$@"; fi
  if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
  STEPWATCH_RUN_ID=${folder##*/} "$@" </dev/null >"$folder/setup.log" 2>&1 3>&- 6>&- &
  child=$!
  set +m
}

# Runs the command once, into `log`. It sets `status`, `ended` and `problem`.
attempt() {
  echo 0 >"$folder/lost"
  mkfifo "$folder/pipe"
  relay <"$folder/pipe" >>"$log" 6>&- &
  relay=$!
  exec 3>"$folder/pipe"
  mark

  start_command "$1"
  # Ignored until it has ended, since a caught signal would cut `wait` short.
  on_signals ''
  note_processes "$(identity $child)"
  echo "pid $child" >>"$folder/activity"
  {
    record code.txt sw_record_git "$diff_bytes" &
    [ "$diff_bytes" = 0 ] || record_environment "$child"
    wait
  } 3>&- 6>&- &
  recorder=$!
  watch 3>&- 6>&- &
  watcher=$!

  wait "$child"
  status=$?
  ended=$(now)
  if [ -e "$folder/setup.log" ] && [ ! -e "$folder/begun" ]; then
    grep -v -e 'job control' -e 'terminal process group' "$folder/setup.log" >&3
    problem='"The set-up line failed, so the command was not started"'
    if [ "$status" = 0 ]; then
      status=1
      problem='"The set-up line ended its shell, so the command was not started"'
    fi
  fi
  exec 3>&-
  if [ -s "$folder/stop.request" ]; then wait "$watcher"; else kill -s KILL "$watcher"; fi

  # A child that outlives the command keeps the relay going, and is not waited for. Nor is a slow record.
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    [ -n "$(sw_started "$relay")$(sw_started "$recorder")" ] || break
    sleep 0.2 || sleep 1
  done
  read -r lost_now <"$folder/lost"
  case $lost:${lost_now:=0} in *null*) lost=null ;; *) lost=$((lost + lost_now)) ;; esac
  rm -f "$folder/pipe" "$folder/begun" "$folder/lost"
}

# Runs a function of the run's schedule, and sets `answer` to what follows its `go`.
schedule() {
  answer=$(sh "$folder/schedule.sh" "$folder" $$ "$@" 6>&- | sed -n 's/^go /:/p')
  [ -n "$answer" ] && answer=${answer#:}
}

# An interrupt or a SIGTERM is someone's wish, and a command that is not there will not be there later.
may_retry() {
  case $status in 0 | 126 | 127 | 130 | 143) return 1 ;; esac
  [ "$retries" != 0 ] && [ "$problem" = null ] && [ ! -s "$folder/stop.request" ]
}

attempt_until_done() {
  attempt ''
  while may_retry && schedule sw_wait_for_retry "$retries" "$status" "$child" "$devices" "$needs_checkpoint"; do
    count=$((count + 1))
    log=$folder/output.$count.log marks=$folder/marks.$count
    export STEPWATCH_CHECKPOINT="$answer"
    # The command would inherit signals that are ignored.
    on_signals :
    if [ -n "$needs_checkpoint" ] && [ -z "$answer" ]; then attempt ''; else attempt "$resume"; fi
  done
}

log=$folder/output.log marks=$folder/marks count=1 status=1 ended= problem=null lost=0 devices=
# Reserve disk space for the exit status, in case the disk fills. The folder may be moved, or replaced
# by a copy, so the status is written both by path and through this descriptor.
printf '%1024s' '' >"$folder/exit.json"
command exec 6<>"$folder/exit.json"

if [ -z "$gpus" ]; then
  attempt ''
elif note_processes null && schedule sw_wait_for_turn "$gpus"; then
  devices=$answer
  attempt_until_done
fi
result=$(printf '{"status":%s,"signal":null,"time":%s,"problem":%s,"lostBytes":%s}' "$status" "${ended:-$(now)}" "$problem" "$lost")
printf %s "$result" 1<>"$folder/exit.json" || printf %s "$result" >&6
