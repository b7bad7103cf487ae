# Runs before Node, and notes what starting Node would lose. caller.ts reads the notes.
case ${1-} in
run | serve | --json | '')
  # Node raises this limit, and resets every ignored signal.
  export STEPWATCH_CALLER_OPEN_FILES="$(ulimit -Sn)"
  if /bin/sh -c 'trap "exit 1" HUP; kill -s HUP $$'; then export STEPWATCH_CALLER_NOHUP=1; fi
  # dash drops variables whose names it cannot use, such as bash's exported functions.
  export STEPWATCH_CALLER_VARIABLES="$(
    { LC_ALL=C grep -zav '^[A-Za-z_][A-Za-z0-9_]*=' "/proc/$$/environ" | base64; } 2>/dev/null
  )"
  # Linux starts no program with a variable of 128 KiB.
  [ ${#STEPWATCH_CALLER_VARIABLES} -lt 130000 ] || unset STEPWATCH_CALLER_VARIABLES
  ;;
esac
case "${1-} ${2-}" in
'run '* | '--json run')
  if [ "${NODE_OPTIONS+set}" ]; then export STEPWATCH_CALLER_NODE_OPTIONS="$NODE_OPTIONS"; fi
  unset NODE_OPTIONS
  ;;
esac
