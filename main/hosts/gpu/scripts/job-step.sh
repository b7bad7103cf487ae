# Keeps the srun command in its arguments going, apart from the caller, and gathers its samples and
# activity in the folder $1. Closing srun's input ends the step, so no signal ever goes near the job.

cd "$1" || exit
shift
me="$$ $(sw_started $$)"
sw_is_locked . || rm -f lock
ln -s "$me" lock || exit

beat() {
  count=0 idle=0
  while [ $idle -lt 45 ] && [ "$(readlink lock)" = "$me" ] && [ ! -e ended ] && echo; do
    if [ $count -lt 15 ]; then gap=2; else gap=5; fi
    sleep $gap
    if [ -e wanted ]; then rm -f wanted && idle=0; else idle=$((idle + gap)); fi
    count=$((count + 1))
  done
}

rm -f ended
beat | {
  "$@" 2>errors | while read -r _ line; do
    case $line in '{'*) file=samples.jsonl ;; *) file=activity ;; esac
    printf '%s\n' "$line" >>$file
  done
  true >ended
}
[ "$(readlink lock)" = "$me" ] && rm -f lock
