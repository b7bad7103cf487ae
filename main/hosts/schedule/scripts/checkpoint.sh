# Finds the checkpoint to resume from. Another run's would be worse than none, so it needs evidence.

# Prints the checkpoints among the paths on stdin: a file of weights, or the folder that it is part of.
sw_checkpoints_among() {
  awk -F / '
    {
      name = tolower($NF)
      for (at = NF; at > 0; at--) if (tolower($at) ~ /^(checkpoint[-_]?|ckpt[-_]?|global_step_?|iter_|step[-_]|epoch[-_])[0-9]+$/) break
      if (at == 0 && (name !~ /\.(pt|pth|pth\.tar|ckpt|safetensors|h5|keras|pdparams|msgpack|nemo)$|(model|checkpoint|ckpt|weights|snapshot).*\.(bin|pkl|tar|npz|zip)$/ ||
        name ~ /^(optim|scheduler|scaler|rng_state|training_args|tokenizer|vocab|data|features|embeddings|pred|tmp)|(outputs|logits|predictions|results|metrics|samples)[^a-z]/)) next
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

# The folders of the other runs that have been running since this one started.
sw_neighbours() {
  for sw_other in "${folder%/*}"/*; do
    [ "$sw_other" != "$folder" ] && [ "$sw_other/samples.jsonl" -nt "$folder/started" ] && printf '%s\n' "$sw_other"
  done
}

# A setting such as save_every=5 or teacher_ckpt=a.pt says nothing of what the run wrote.
sw_saving='(^|[^a-z_-])(saved|saving|save|writing|written|wrote|dumped|dumping|stored)([ :.]|$)'

sw_named_in_logs() {
  for sw_log in "$folder"/output*.log; do tail -c 8388608 "$sw_log"; done | LC_ALL=C grep -a -i -E "$sw_saving" |
    LC_ALL=C grep -a -v -i -E 'load|resum|restor|File "|Error' | LC_ALL=C tr -s " \t\r\"'(),\033" '\n' | sed 's/[.:]$//' | sw_checkpoints_among
}

# The real paths of what the run of the folder $1 names or writes to.
sw_places_of() (
  cd "$(sed -n 's/^cwd //p' "$1/activity" | head -n 1)"
  { cat "$1/places"; sed -n 's|^open \(.*\)/[^/]*$|\1|p' "$1/activity"; } | sort -u | while IFS= read -r sw_place; do
    if [ -d "$sw_place" ]; then
      (CDPATH= cd -P -- "$sw_place" && pwd)
    elif [ -f "$sw_place" ]; then
      readlink -f -- "$sw_place"
    fi
  done
)

# Where the neighbours work or may write.
sw_places_of_neighbours() {
  sw_neighbours | while IFS= read -r sw_other; do
    sed -n 's/^cwd //p' "$sw_other/activity"
    sw_places_of "$sw_other"
  done
}

# Of the paths on stdin, those that hold no place of a neighbour.
sw_unshared() {
  TAKEN="
$taken" awk 'index(ENVIRON["TAKEN"] "\n", "\n" $0 "\n") + index(ENVIRON["TAKEN"], "\n" $0 "/") == 0 && $0 != "/"'
}

# Whether a neighbour works in a folder above, from which it may write here. The home folder is above all.
sw_is_within_neighbour() {
  printf '%s\n' "$taken" | HERE=$(pwd -P) awk '
    $0 != "" && $0 != ENVIRON["HOME"] && index(ENVIRON["HERE"], $0 "/") == 1 { isWithin = 1 }
    END { exit !isWithin }'
}

# Of the paths in $1, prints the one that was written last. File times are coarse, so of two with the same
# time it is the one whose name has the higher number.
sw_last_written() {
  printf '%s\n' "$1" | awk '{ number = $0; sub(/[^0-9]*$/, "", number); sub(/.*[^0-9]/, "", number); print number + 0, $0 }' | sort -n | {
    last=
    while read -r _ path; do [ -n "$last" ] && [ "$last" -nt "$path" ] || last=$path; done
    printf %s "$last"
  }
}

# The best one and an average of weights may lack the optimizer.
sw_without_best() { grep -i -v -E '(best|[/_.-]ema[_.-])[^/]*$'; }

# Of the checkpoints in $1, prints the newest. Those that are named as checkpoints are come first, and the
# best comes last. One that is much smaller than the one before was cut short by the crash.
sw_newest() {
  sw_all=$(printf '%s\n' "$1" | sw_without_best || printf '%s\n' "$1")
  sw_all=$(printf '%s\n' "$sw_all" | grep -i -E '(last|latest|model|checkpoint|ckpt|epoch|step|iter|weights|snapshot|state)[^/]*$' || printf '%s\n' "$sw_all")
  sw_last=$(sw_last_written "$sw_all")
  sw_before=$(sw_last_written "$(printf '%s\n' "$sw_all" | grep -v -x -F -e "$sw_last")")
  if [ -n "$sw_before" ] && [ $(($(sw_bytes "$sw_last") * 10)) -lt $(($(sw_bytes "$sw_before") * 9)) ]; then
    printf %s "$sw_before"
  else
    printf %s "$sw_last"
  fi
}

sw_bytes() { find -L "$1" -type f -exec ls -lnL {} + | awk '{ sum += $5 } END { printf "%.0f", sum }'; }

# Of the checkpoints on stdin, those with a folder named by a word that only this run's command has, as
# runs/wide/last.pt is by `--name wide`.
sw_named_by_command() {
  THEIRS=$(sw_neighbours | while IFS= read -r sw_other; do cat "$sw_other/places"; done) OWN=$(cat "$folder/places") awk -F / '
    BEGIN {
      for (at = split(ENVIRON["OWN"], words, "\n"); at > 0; at--) own[words[at]] = 1
      for (at = split(ENVIRON["THEIRS"], words, "[\n/]"); at > 0; at--) delete own[words[at]]
      depth = split(ENVIRON["PWD"], words, "/")
    }
    { for (at = depth + 1; at < NF; at++) if (($at in own) && $at ~ /[a-zA-Z]/) { print; next } }'
}

# Of the checkpoints on stdin, those that lie in no folder which only a neighbour names.
sw_unexplained() {
  OWN=$(pwd -P; sw_places_of "$folder") TAKEN=$taken awk '
    BEGIN {
      for (at = split(ENVIRON["TAKEN"], places, "\n"); at > 0; at--) theirs[places[at]] = 1
      for (at = split(ENVIRON["OWN"], places, "\n"); at > 0; at--) delete theirs[places[at]]
    }
    { for (place in theirs) if (index($0, place "/") == 1 && index(ENVIRON["PWD"] "/", place "/") != 1) next; print }'
}

# Run it in the command's working folder. It fails if there are checkpoints that may or may not be the run's.
sw_find_checkpoint() {
  taken=$(sw_places_of_neighbours)
  sw_saved=$(sw_named_in_logs | sort -u | sw_written_under)
  sw_found=$(printf '%s\n' "$sw_saved" | sw_without_best)
  [ -n "$sw_found" ] || sw_found=$(sw_places_of "$folder" | sw_unshared | sw_written_under | sort -u)
  if [ -z "$sw_found" ]; then
    sw_nearby=$({ pwd -P; sw_places_of "$folder"; } | grep -v -x / | sw_written_under | sort -u)
    [ -n "$(pwd -P | sw_unshared)" ] && ! sw_is_within_neighbour && sw_found=$(pwd -P | sw_written_under)
    [ -n "$sw_found" ] || sw_found=$(printf '%s\n' "$sw_nearby" | sw_unexplained | sw_named_by_command)
  fi
  [ -n "$sw_found" ] || sw_found=$sw_saved
  if [ -n "$sw_found" ]; then sw_newest "$sw_found"; else [ -z "$(printf '%s\n' "$sw_nearby" | sw_unexplained)" ]; fi
}
