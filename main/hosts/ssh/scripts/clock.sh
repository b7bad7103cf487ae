# `now` prints the milliseconds since 1970.
case $(date +%N) in
*[!0-9]* | '') now() { echo "$(date +%s)000"; } ;;
*) now() { sw_now=$(date +%s%N) && echo "${sw_now%??????}"; } ;;
esac
