# The one GPU sampler of a host. It keeps the drivers' latest output in the file `latest` of the
# folder $1, each line behind a tag, and ends when nobody has written `wanted` there for a minute.

cd "$1" || exit
timeout_ticks=10
me="$$ $(sw_started $$)"

holds_lock() { [ "$(readlink lock)" = "$me" ]; }
is_running() { [ -n "$1" ] && [ -n "$(sw_started "$1")" ]; }
tagged() { sed -n "s/^ *\(..*\)/$1 \1/p"; }
publish() { cat >"$1.new" && mv -f "$1.new" "$1" || rm -f "$1"; }

is_in_container() {
  case $(readlink /proc/self/ns/pid) in '' | 'pid:[4026531836]') false ;; esac
}

describe_process() {
  [ -d "/proc/$1" ] || return
  run=$(tr '\0' '\n' <"/proc/$1/environ" | sed -n 's/^STEPWATCH_RUN_ID=//p')
  echo "owner $1 $(ls -ld "/proc/$1" | awk '{ print $3 }') $run"
}

read_gpus() {
  gpus=$(nvidia-smi "$sw_gpu_query" "$sw_gpu_format" 2>&1)
  status=$?
  apps=
  case $gpus in *GPU-*) apps=$(nvidia-smi "$sw_app_query" "$sw_gpu_format") ;; esac
  [ $? = 137 ] && status=137
  {
    printf 'time %s\nstatus %s\n' "$(date +%s)" $status
    printf '%s\n' "$gpus" | tagged gpu
    printf '%s\n' "$apps" | tagged app
    for pid in $(printf '%s\n' "$apps" | awk -F ', ' '$2 ~ /^[0-9]+$/ && !seen[$2]++ { print $2 }'); do
      describe_process "$pid"
    done
    is_in_container && echo container
    cat counters
  } | publish latest
}

# The header, and of each GPU the last row, since the first ones are often empty. $1 is the column of the index.
last_rows() {
  awk -v at="$1" '/^#/ { if (!headers++) print; next } $at ~ /^[0-9]+$/ && (at == 1 || $1 == "GPU") { row[$at] = $0 }
    END { for (gpu in row) print row[gpu] }'
}

read_counters() {
  rows=$(nvidia-smi dmon --gpm-metrics 2,5,10 -c 3 | last_rows 1 | tagged dmon)
  if ! printf '%s\n' "$rows" | awk '/smutil/ { gpm = 1; next } gpm && $(NF - 2) ~ /^[0-9]/ { found = 1 } END { exit !found }'; then
    rows=$(dcgmi dmon -e 1002,1004,1005 -c 3 | last_rows 2 | tagged dcgm)
    # DCGM numbers all of a host's GPUs, and nvidia-smi only those that a job or container may use.
    [ "$(echo "$rows" | grep -c '^dcgm GPU')" = "$(grep -c '^gpu [0-9]' latest)" ] || rows=
  fi
  if [ -n "$rows" ]; then printf '%s\n' "$rows" | publish counters; else rm -f counters; fi
}

# Kills a reader's child programs only. The reader keeps waiting for one that cannot be killed,
# which prevents a second from starting.
kill_programs_of() {
  for pid in $(sw_tree "$1" | cut -d ' ' -f 1); do
    [ "$pid" -gt 1 ] && [ "$pid" != "$1" ] && kill -s KILL "$pid"
  done
}

sw_is_locked . || rm -f lock
ln -s "$me" lock || exit
rm -f latest counters
tick=0 wanted_at=0 reader= read_at=-99 counter= counted_at=-999

while holds_lock; do
  if [ -e wanted ]; then rm -f wanted && wanted_at=$tick; fi
  idle=$((tick - wanted_at))
  if [ $idle -lt 10 ]; then gap=2; else gap=10; fi
  is_running "$reader" || reader=
  is_running "$counter" || counter=
  [ $idle -ge 60 ] && [ -z "$reader$counter" ] && break

  if [ -n "$reader" ]; then
    if [ $((tick - read_at)) -ge $timeout_ticks ]; then
      printf 'time %s\nstatus 137\n' "$(date +%s)" >hung && mv -f hung latest
      kill_programs_of "$reader"
    fi
  elif [ $idle -lt 60 ] && [ $((tick - read_at)) -ge $gap ]; then
    read_gpus &
    reader=$! read_at=$tick
  fi

  # A host that gave no counters is asked again only now and then.
  [ -e counters ] || gap=300
  if [ -n "$counter" ]; then
    if [ $((tick - counted_at)) -ge $timeout_ticks ]; then
      rm -f counters
      kill_programs_of "$counter"
    fi
  elif [ $idle -lt 60 ] && [ $((tick - counted_at)) -ge $gap ] && grep -q '^status 0' latest; then
    read_counters &
    counter=$! counted_at=$tick
  fi
  sleep 1
  tick=$((tick + 1))
done

for pid in $reader $counter; do is_running "$pid" && sw_signal KILL "$pid"; done
holds_lock && rm -f latest counters lock
