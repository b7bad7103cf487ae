# The stop rules that a host can check by itself. Each line of `stop.rules` is `nan 0 NAME` or `stall SECONDS NAME`.

# Call it now and then while the command runs, with the seconds that it has run so far.
sw_check_stop_rules() {
  [ -s "$folder/stop.rules" ] || { sw_signs=; return; }
  sw_now_signs=$(sw_signs_of_life "$folder")
  [ "$sw_now_signs" = "$sw_signs" ] || sw_signs=$sw_now_signs sw_heard_at=$1
  while read -r sw_kind sw_seconds sw_name; do
    case $sw_kind in
    stall) [ -s "$folder/output.log" ] && [ ! -e "$folder/dropped" ] && [ $(($1 - sw_heard_at)) -ge "$sw_seconds" ] || continue ;;
    nan) [ "$sw_heard_at" = "$1" ] && tail -c 16384 "$(sw_last_log "$folder")" | sw_read_progress | grep -q nan || continue ;;
    *) continue ;;
    esac
    printf '%s\n' "$sw_name" >"$folder/stop.reason" && echo "$sw_grace_seconds" >"$folder/stop.request"
    return
  done <"$folder/stop.rules"
}
