# What Stepwatch asks of a host. A status of 2 means "no such file", and 13 "permission denied".

sw_folder=${STEPWATCH_REMOTE_HOME:-$HOME/.stepwatch}

if stat -c %s / >/dev/null; then
  case $(stat -c %.3Y /) in *.???) sw_time=%.3Y ;; *) sw_time=%Y ;; esac
  sw_stat() { sw_end=$1; shift; stat -L -c "%A %s $sw_time %W %i %n$sw_end" "$@"; }
else
  sw_stat() { sw_end=$1; shift; stat -L -f "%Sp %z %m %B %i %N$sw_end" "$@"; }
fi

sw_about() {
  printf '%s\n' "$(uname -n)" "$(sw_boot)" "$HOME" "${SHELL:-/bin/sh}" "$sw_folder"
}

# Under a folder that may not be entered, nothing seems to exist.
sw_exists() {
  [ -e "$1" ] && return
  sw_above=$1
  while case $sw_above in */*) [ ! -e "$sw_above" ] ;; *) false ;; esac; do sw_above=${sw_above%/*}; done
  if [ -d "$sw_above" ] && [ ! -x "$sw_above" ]; then return 13; else return 2; fi
}

sw_readable() {
  sw_exists "$1" || return
  [ -r "$1" ] || return 13
}

sw_resolve() {
  sw_exists "$1" || return
  readlink -f "$1" || if [ -d "$1" ]; then (cd -P "$1" && pwd); else (cd -P "${1%/*}/" && printf '%s\n' "${PWD%/}/${1##*/}"); fi
}

# The bytes of file $1 from position $2, counted from 1; at most $3 of them.
sw_read() {
  sw_readable "$1" || return
  [ -f "$1" ] || return 2
  if [ "$2" = 1 ]; then head -c "$3" <"$1"; else tail -c "+$2" <"$1" | head -c "$3"; fi
}

# Each entry is two letters and a name, ended by the one character that no name holds.
sw_list() {
  sw_readable "$1" || return
  [ -d "$1" ] || return 2
  for sw_entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    if [ -d "$sw_entry" ]; then sw_kind=d; elif [ -f "$sw_entry" ]; then sw_kind=f; else continue; fi
    if [ -h "$sw_entry" ]; then sw_link=l; else sw_link=-; fi
    printf '%s%s%s/' $sw_kind $sw_link "${sw_entry##*/}"
  done
}

sw_load() {
  printf 'cores %s\n' "$(getconf _NPROCESSORS_ONLN || nproc)"
  head -n 1 /proc/stat
  grep -E '^Mem(Total|Available):' /proc/meminfo || printf 'MemTotal: %s\n' $(($(sysctl -n hw.memsize || echo 0) / 1024))
  df -Pk "$HOME" | awk 'NR == 2 { print "disk", $2, $4 }'
}

# When process $1 started, in seconds since 1970. Linux only.
sw_start_time() {
  sw_ticks=$(sw_started "$1")
  [ -z "$sw_ticks" ] || awk -v ticks="$sw_ticks" '$1 == "btime" { printf "%.0f", $2 + ticks / 100 }' /proc/stat
}

# A line of a pid and a path for each file that one of the user's processes holds open for writing.
sw_writers() {
  LC_ALL=C QUOTING_STYLE=literal ls -l /proc/[0-9]*/fd | awk '
    /^\/proc\// { split($0, names, "/"); pid = names[3] }
    /^l.w.* -> \// && !/ -> \/(dev|proc|memfd:)/ { print pid, substr($0, index($0, " -> ") + 4) }'
}

# Starts the script $1 under the user's login shell, and prints the folder that its results go to.
# Any shell takes -l and a line on stdin, while csh refuses -l with -c.
sw_execute() {
  sw_result=$(mktemp -d "${TMPDIR:-/tmp}/stepwatch-program.XXXXXXXX") || return
  ( (
    echo "exec /bin/sh -c 'eval \"\$SW_SCRIPT\"'" |
      SW_SCRIPT=$1 SW_RESULT=$sw_result sh -c 'echo $$ >"$SW_RESULT/pid"; exec "${SHELL:-/bin/sh}" -l'
    echo $? >"$sw_result/status"
    # What a lost link has left behind.
    find "${TMPDIR:-/tmp}"/stepwatch-program.* -prune -user "$(id -u)" -mmin +60 -exec rm -rf {} +
  ) >/dev/null & )
  printf %s "$sw_result"
}

sw_discard() {
  [ -e "$1/status" ] || kill -KILL "$(cat "$1/pid")"
  rm -rf "$1"
}
