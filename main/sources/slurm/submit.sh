# Calls sbatch at most once for the folder $1, and leaves the result there. $2 says how much of the diff
# to record, $3 is the folder to submit from, and $4 the seconds of a long silence if the host sends alerts.

folder=$1 diff_bytes=$2 cwd=$3 silence=$4
shift 4
# The job inherits this environment.
unset SW_SCRIPT SW_RESULT ELECTRON_RUN_AS_NODE

mkdir "$folder/sent" || exit 0
{
  trap '' HUP
  cd "$cwd" && sw_record_git "$diff_bytes" >"$folder/code.txt"
  (cd "$cwd" && exec sbatch --parsable "$@") >"$folder/out" 2>"$folder/err"
  status=$?
  job=$(sed -n -e 's/^\([0-9][0-9]*\)\(;.*\)\{0,1\}$/\1/p' -e 's/^Submitted batch job \([0-9][0-9]*\).*/\1/p' "$folder/out" | tail -n 1)
  if [ -n "$job" ] && [ -n "$silence" ]; then
    # These would filter the jobs.
    unset sw_none $(env | sed -n 's/^\(SQUEUE_[A-Z0-9_]*\)=.*/\1/p')
    "$(command -v setsid || command -v nohup)" sh "$folder/alerts/alerts.sh" "$folder/alerts" sw_watch_job "$silence" "$job" &
  else
    rm -rf "$folder/alerts"
  fi
  echo "$status $job" >"$folder/result.part" && mv -f "$folder/result.part" "$folder/result"
} </dev/null >/dev/null 2>&1 &
