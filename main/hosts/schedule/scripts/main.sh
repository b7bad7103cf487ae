# Called by a run's wrapper, with the run folder, the wrapper's pid, a function and that one's arguments.
folder=$1 wrapper=$2
wrapper_started=$(sw_started "$wrapper")
shift 2
[ -n "$wrapper_started" ] && "$@"
