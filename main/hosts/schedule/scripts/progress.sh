# How far a log has come, where no Stepwatch is there to read it. It knows only the common forms, and
# prints - where it is not sure.

# Prints three words: the last epoch and step of the text on stdin, as printed, and how that text
# ends: `nan` after a loss that is not finite, `crash` after a traceback, or else `fine`.
sw_read_progress() {
  LC_ALL=C tr '\r\b' '\n\n' | LC_ALL=C tr -d '\0' | LC_ALL=C cut -b 1-2000 | LC_ALL=C awk '
    # The number at the end of the first match, unless it is a measurement, as in "step 0.35s".
    function counter(text, pattern,  found, rest) {
      if (!match(text, pattern)) return ""
      found = substr(text, RSTART, RLENGTH)
      rest = substr(text, RSTART + RLENGTH, 2)
      if (rest ~ /^(\.[0-9]|[a-z%])/ || substr(text, 1, RSTART) ~ evaluation) return ""
      sub(/^[^0-9]*/, "", found)
      gsub(/,/, "", found)
      return found + 0
    }
    BEGIN {
      epoch = step = bar = "-"; ending = "fine"
      gap = "[\"\047]?[] :=#[(|]*"
      count = "[0-9]+(,[0-9][0-9][0-9])*"
      evaluation = "[^a-z](eval|val|test|sanity|predict)"
    }
    {
      gsub(/\033\[[0-9;?]*[A-Za-z]/, "")
      line = " " tolower($0) " "
    }
    line ~ /traceback \(most recent call last\)/ { if (ending == "fine") ending = "crash"; next }
    {
      isBar = line ~ /[0-9]%\|.*\| *[0-9]+\/[0-9]+ / || line ~ /^ *[0-9]+\/[0-9]+ .*[mu]?s\/step/
      hasMetric = line ~ /(loss|reward|acc|ppl)[^ ]*[ :=(|]+-?([0-9]|nan|inf)/
      if (!isBar && !hasMetric && line !~ /total_timesteps|^ *epoch [0-9]+\/[0-9]+ *$/) next

      found = counter(line, "[^a-z_/]epoch" gap "[0-9]+(\\.[0-9]+)?")
      if (found != "") epoch = found
      found = counter(line, "[^a-z_/-](global[_ ]step|train_step|step|iter|iteration|num_updates|total_timesteps)" gap count)
      if (found != "") step = found
      if (isBar && match(line, /[0-9]+\/[0-9]+ [^\/]*[^0-9\/]/)) {
        title = line
        sub(/[0-9]+%\|.*/, "", title)
        # The first bar of training has its length. Bars of another length are evaluations.
        if (line !~ /%\|/ || (title ~ /^ *$|epoch|train|step|iter/ && title !~ evaluation "|split")) {
          rest = line
          sub(/^.*%\|[^|]*\|/, "", rest)
          split(rest, parts, "/")
          if (!total) total = parts[2] + 0
          if (parts[2] + 0 == total) bar = parts[1] + 0
        }
      }
      if (match(line, "[^a-z_/](train[_/]|training[_ ])?loss" gap "-?([0-9]|nan|inf)[a-z]*") && substr(line, 1, RSTART) !~ evaluation)
        ending = substr(line, RSTART, RLENGTH) ~ /(nan|inf|infinity)$/ ? "nan" : "fine"
      else if (hasMetric && ending == "crash") ending = "fine"
    }
    END {
      if (step == "-") step = bar
      printf "%s %s %s\n", epoch, step == "-" ? step : sprintf("%.0f", step), ending
    }'
}

# The same for the file $1. Of a long one, the start shows which bar is the training's.
sw_progress() {
  {
    [ "$(($(wc -c <"$1")))" -le 1048576 ] || { head -c 262144 "$1" && echo; }
    tail -c 1048576 "$1"
  } | sw_read_progress
}
