# The words of a host's messages, as Stepwatch's own have them.

sw_duration() {
  if [ "$1" -lt 60 ]; then
    printf %ss "$1"
  elif [ "$1" -lt 3600 ]; then
    printf '%sm %02ds' $(($1 / 60)) $(($1 % 60))
  elif [ "$1" -lt 86400 ]; then
    printf '%sh %02dm' $(($1 / 3600)) $(($1 % 3600 / 60))
  else
    printf '%sd %02dh' $(($1 / 86400)) $(($1 % 86400 / 3600))
  fi
}

# Sets `position`, `step` and `ending` from the log $1. Beside an epoch, a step may count only within it.
sw_describe_log() {
  set -- $(sw_progress "$1")
  position= step=null ending=$3
  [ "$1" = - ] || position=" · epoch $1"
  [ "$2" = - ] || position="$position · step $2"
  case $1:$2 in *:-) ;; -:* | *.*:*) step=$2 ;; esac
}

# For a command that exited with status 0 all the same.
sw_describe_hidden_failure() {
  case $ending in nan) echo 'The last loss is not finite' ;; *) echo 'Its log ends in a traceback' ;; esac
}
