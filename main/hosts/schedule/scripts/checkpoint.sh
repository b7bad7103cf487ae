# Finds the checkpoint to resume from. Another run's would be worse than none, so it needs evidence.

# Prints the checkpoints among the paths on stdin: a file of weights, or the folder that it is part of.
sw_checkpoints_among() {
  awk -F / '
    {
      name = tolower($NF)
      for (at = NF; at > 0; at--) if (tolower($at) ~ /^(checkpoint[-_]?|ckpt[-_]?|global_step_?|iter_|step[-_]|epoch[-_])[0-9]+$/) break
      if (at == 0 && (name !~ /\.(pt|pth|pth\.tar|ckpt|safetensors|h5|keras|pdparams|msgpack|nemo)$|(model|checkpoint|ckpt|weights|snapshot).*\.(bin|pkl|tar|npz|zip)$/ ||
        name ~ /^(optim|scheduler|scaler|rng_state|training_args|tokenizer|vocab|data|features|embeddings|pred|tmp)/)) next
      path = $1
      for (part = 2; part <= (at ? at : NF); part++) path = path "/" $part
      if (path !~ /\/tmp-checkpoint/ && !seen[path]++) print path
    }'
}

# The checkpoints that were written since the run started, in or under the paths on stdin.
sw_written_under() {
  while IFS= read -r sw_path; do
    case $sw_path in /*) ;; *) sw_path=$PWD/${sw_path#./} ;; esac
    find -H "$sw_path" -maxdepth 6 -name '.?*' ! -path "$sw_path" -prune -o -type f -size +0 -newer "$folder/started" -print
  done | sw_checkpoints_among
}

# The folders of the other runs that have worked in this folder since this one started.
sw_neighbours() {
  for sw_other in "${folder%/*}"/*; do
    [ "$sw_other" != "$folder" ] && [ "$sw_other/samples.jsonl" -nt "$folder/started" ] &&
      grep -q -x -F "cwd $(pwd -P)" "$sw_other/activity" && printf '%s\n' "$sw_other"
  done
}

sw_named_in_logs() {
  for sw_log in "$folder"/output*.log; do tail -c 8388608 "$sw_log"; done | LC_ALL=C grep -a -i -E 'sav|writ|wrote|checkpoint|ckpt' |
    LC_ALL=C grep -a -v -i -E 'load|resum|restor|File "|Error' | LC_ALL=C tr -s " \t\r\"'(),\033" '\n' | sed 's/[.:]$//' | sw_checkpoints_among
}

# The folders that the command names or writes to, less those that a neighbour names or writes to as well.
sw_own_places() {
  { cat "$folder/places" && sed -n 's|^open \(.*\)/[^/]*$|\1|p' "$folder/activity"; } | sort -u | while IFS= read -r sw_place; do
    [ -e "$sw_place" ] || continue
    printf '%s\n' "$neighbours" | while IFS= read -r sw_other; do
      [ -n "$sw_other" ] || continue
      [ "$sw_place" -ef . ] || grep -q -x -F -e "$sw_place" "$sw_other/places" || grep -q -F -e "$sw_place\"" "$sw_other/run.json" ||
        grep -q -F -e "open $sw_place/" "$sw_other/activity" || continue
      exit 1
    done && printf '%s\n' "$sw_place"
  done
}

# Of the checkpoints on stdin, prints the newest. The best one may be older than its file, and may lack
# the optimizer. One that is much smaller than the one before was cut short by the crash.
sw_newest() {
  sw_all=$(tr '\n' '\0' | xargs -0 ls -dt)
  sw_all=$(printf '%s\n' "$sw_all" | grep -v -i -E 'best[^/]*$' || printf '%s\n' "$sw_all")
  sw_last=$(printf '%s\n' "$sw_all" | sed -n 1p) sw_before=$(printf '%s\n' "$sw_all" | sed -n 2p)
  if [ -n "$sw_before" ] && [ $(($(sw_bytes "$sw_last") * 10)) -lt $(($(sw_bytes "$sw_before") * 9)) ]; then
    printf %s "$sw_before"
  else
    printf %s "$sw_last"
  fi
}

sw_bytes() { find -L "$1" -type f -exec ls -lnL {} + | awk '{ sum += $5 } END { printf "%.0f", sum }'; }

# Run it in the command's working folder.
sw_find_checkpoint() {
  neighbours=$(sw_neighbours)
  sw_found=$(sw_named_in_logs | sort -u | sw_written_under)
  [ -n "$sw_found" ] || sw_found=$(sw_own_places | sw_written_under | sort -u)
  [ -n "$sw_found$neighbours" ] || sw_found=$(pwd | sw_written_under)
  [ -z "$sw_found" ] || printf '%s\n' "$sw_found" | sw_newest
}
