# Sends messages to the webhooks of the folder `$alerts`. Each has a file ID.url, and a file ID.KIND
# with the body for each kind of news. No URL is ever an argument of a program.

# The seconds before each try. The first gives a Stepwatch that is awake the chance to say more.
sw_pauses='4 5 20 60 120 300 600 1200 1200'

# Posts the file $1 to the URL on stdin, and prints why that failed. `sent` means that it did not.
sw_post() {
  case $(head -c 1 "$1") in '{') sw_type=application/json ;; *) sw_type='text/plain; charset=utf-8' ;; esac
  if command -v curl >/dev/null; then
    sw_code=$(sed 's/[\\"]/\\&/g; s/.*/url = "&"/' | curl -K - -g -s -m 20 -o /dev/null -w '%{http_code}' -H "Content-Type: $sw_type" --data-binary "@$1")
    case $sw_code in 2??) echo sent ;; 000 | '') echo unreachable ;; *) echo refused ;; esac
  elif wget --version | grep -q GNU; then
    wget -q -i - -t 1 -T 20 -O /dev/null --max-redirect=0 --auth-no-challenge --header="Content-Type: $sw_type" --post-file="$1"
    case $? in 0) echo sent ;; 6 | 8) echo refused ;; *) echo unreachable ;; esac
  else
    echo no-program
  fi
}

# The same for the URL $2. A proxy may be named only in the user's profile, so a login shell is tried too.
sw_deliver() {
  sw_result=$(printf '%s\n' "$2" | sw_post "$1")
  case $sw_result in unreachable | no-program)
    sw_again=$(echo 'exec /bin/sh "$SW_SCRIPT" "$SW_ALERTS" sw_post_from_login' |
      SW_SCRIPT=$0 SW_ALERTS=$alerts SW_BODY=$1 SW_URL=$2 "${SHELL:-/bin/sh}" -l | sed -n 's/^.*result: //p')
    ;;
  *) sw_again= ;;
  esac
  echo "${sw_again:-$sw_result}"
}

sw_post_from_login() { echo "result: $(printf '%s\n' "$SW_URL" | sw_post "$SW_BODY")"; }

# Fills in the body $1. $2 is the text, which holds nothing of the log, and $3 the step or null.
sw_fill_in() { sed -e "s|$sw_blank.text|$2|g" -e "s|\"$sw_blank.step\"|$3|g" -e "s|\"$sw_blank.at\"|$(now)|g" "$1"; }

# Whoever makes the file `told/EVENT.WEBHOOK` tells that event there, be it this script or a Stepwatch.
sw_claim_event() { (set -C && echo sending >"$alerts/told/$1"); }

# Tells the webhook $1 of the events after $4, as news of the kind $2 with the text $3 and the step $4.
# The URL is read first, since its file goes when the run ends.
sw_tell_webhook() {
  hook=$1 kind=$2 text=$3 step=$4
  shift 4
  body=$alerts/body.$1.$hook
  sw_fill_in "$alerts/$hook.$kind" "$text" "$step" >"$body" || return
  for pause in $sw_pauses; do
    sleep $pause
    [ ! -e "$alerts/$hook.revoked" ] && [ -d "$alerts" ] || break
    claimed=
    for event in "$@"; do sw_claim_event "$event.$hook" && claimed="$claimed $event"; done
    [ -n "$claimed" ] || break
    result=$(sw_deliver "$body" "$url")
    echo "$result" >"$alerts/result"
    for event in $claimed; do
      if [ "$result" = sent ]; then echo "sent $(now) $kind $text" >"$alerts/told/$event.$hook"; else rm -f "$alerts/told/$event.$hook"; fi
    done
    [ "$result" != sent ] || break
  done
  rm -f "$body"
}

# Tells every webhook, in the background. It takes a kind, a text, a step and the events.
sw_tell() {
  for sw_file in "$alerts"/*.url; do
    sw_hook=${sw_file##*/}
    sw_hook=${sw_hook%.url}
    [ -e "$alerts/$sw_hook.$1" ] && IFS= read -r url <"$sw_file" || continue
    sw_tell_webhook "$sw_hook" "$@" &
  done
}

# Sends each webhook its test message once, and prints how that went.
sw_test_webhooks() {
  for sw_file in "$alerts"/*.url; do
    IFS= read -r url <"$sw_file"
    rm -f "$sw_file"
    sw_fill_in "${sw_file%.url}.test" '' null >"$alerts/body"
    sw_deliver "$alerts/body" "$url"
  done
  rm -rf "$alerts"
}
