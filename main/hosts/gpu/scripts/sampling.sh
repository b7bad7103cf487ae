# Prints lines of samples.jsonl for a process tree. The caller sets sw_gpus to the sampler's folder,
# sw_disk to the working folder, and sw_node in a job of several nodes.

sw_print_sample() {
  printf '{"t":%s,%s%s}\n' "$sw_at" "${sw_node:+\"node\":\"$sw_node\",}" "$1"
}

sw_sample_cpu() {
  set -- $(echo "$sw_members" | awk '{ time += $4; memory += $5 } END { printf "%.0f %.0f", time, memory }')
  # When a process leaves the tree, its CPU time leaves the total, so this interval's use is
  # unknown.
  sw_cpu=null
  if [ -n "$sw_last_at" ] && [ "$1" -ge "$sw_last_cpu" ] && [ "$sw_at" -gt "$sw_last_at" ]; then
    sw_cpu=$((($1 - sw_last_cpu) * 1000 / (sw_at - sw_last_at)))
  fi
  sw_print_sample "\"cpu\":$sw_cpu,\"rss\":$(($2 * 1024))"
  sw_last_at=$sw_at sw_last_cpu=$1
}

sw_sample_disk() {
  sw_space=$(df -Pk "$sw_disk" | awk 'NR == 2 && $2 > 0 { printf "\"diskFree\":%.0f,\"diskTotal\":%.0f", $4 * 1024, $2 * 1024 }')
  [ -z "$sw_space" ] || sw_print_sample "$sw_space"
}

# Prints the lines of a GPU reading that may concern the pids $1, escaped for a JSON string.
sw_lines_about() {
  awk -v pids=" $1 " '
    { line[NR] = $0 }
    $1 == "container" { contained = 1 }
    $1 == "app" && index(pids, " " ($3 + 0) " ") { used[$2] = 1; own = own " " ($3 + 0) }
    END {
      all = contained && own == ""
      for (n = 1; n <= NR; n++) {
        $0 = line[n]
        if ($1 == "gpu" && $2 ~ /^[0-9]+,$/) keep = kept[$2 + 0] = all || ($3 in used)
        else if ($1 == "app") { keep = all || index(pids, " " ($3 + 0) " "); $0 = $1 " " $2 " " ($3 + 0) }
        else if ($1 == "dmon" || $1 == "dcgm") keep = $2 ~ /^#/ || kept[$1 == "dmon" ? $2 : $3]
        else if ($1 == "owner") { keep = all; $0 = $1 " " $2 }
        else keep = $1 != "time"
        gsub(/[\\\t\r]/, " "); gsub(/  +/, " "); gsub(/"/, "\\\"")
        if (keep) printf "%s\\n", $0
      }
      printf "pids%s", own
    }'
}

sw_sample_gpus() {
  sw_reading=$(sw_gpu_reading "$sw_gpus")
  [ "$sw_reading" != "$sw_last_reading" ] && [ -n "$sw_reading" ] || return 0
  sw_last_reading=$sw_reading
  sw_pids=$(echo $(echo "$sw_members" | cut -d ' ' -f 1 | sort -n))
  sw_about_run=$({
    printf '%s\n' "$sw_reading"
    case $sw_reading in *container*)
      for sw_pid in $sw_pids; do cat "/proc/$sw_pid/environ"; done | tr '\0' '\n' |
        sed -n 's/^CUDA_VISIBLE_DEVICES=/visible /p' | tail -n 1
      ;;
    esac
  } | sw_lines_about "$sw_pids")
  sw_print_sample "\"nvidia\":\"$sw_about_run\""
}

sw_sample() {
  sw_at=$(now)
  sw_members=$(sw_tree "$@")
  [ -n "$sw_members" ] || return 0
  sw_sample_cpu
  sw_sample_gpus
  # A network file system may not answer.
  if [ -n "$sw_disk" ] && { [ -z "$sw_df" ] || [ -z "$(sw_started "$sw_df")" ]; }; then
    sw_sample_disk &
    sw_df=$!
  fi
}

# Prints the pids, working folders and written files of the last sample's processes, unless the file
# $1 has them already, and adds them to it.
sw_activity() {
  sw_noted=$1
  set -- $(echo "$sw_members" | cut -d ' ' -f 1 | sort -n)
  [ $# -gt 0 ] || return 0
  {
    printf 'host %s\n' "$(uname -n)"
    printf 'pid %s\n' "$@"
    LC_ALL=C QUOTING_STYLE=literal ls -l $(printf '/proc/%s/cwd /proc/%s/fd/\n' $(printf '%s\n' "$@" | head -n 32 | sed p))
  } | awk -v noted="$sw_noted" '
    BEGIN { while ((getline line <noted) > 0) { seen[line] = 1; count++ }; close(noted) }
    {
      path = substr($0, index($0, " -> ") + 4)
      if ($0 ~ /^l.*\/cwd -> \//) line = "cwd " path
      else if ($0 ~ /^l.w.* -> \// && path ~ /tfevents|\.(log|out|err|txt|csv|tsv|jsonl?|ndjson|wandb|db|sqlite3?)$/) line = "open " path
      else if ($1 == "pid" || $1 == "host") line = $0
      else next
      if (!(line in seen) && count++ < 20000) { seen[line] = 1; print line; print line >>noted }
    }'
}
