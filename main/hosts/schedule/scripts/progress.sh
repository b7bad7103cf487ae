# How far a log has come, where no Stepwatch is there to read it. It knows only the common forms, and
# prints - where it is not sure.

# Prints three words: the last epoch and step of the text on stdin, as printed, and how that text
# ends: `nan` after a loss that is not finite, `crash` after a traceback, or else `fine`.
sw_read_progress() {
  LC_ALL=C tr '\r\b' '\n\n' | LC_ALL=C tr -d '\0' | LC_ALL=C cut -b 1-2000 | LC_ALL=C awk '
    # The number at the end of the first match. One that is rounded, as in "step 4k", gives a dash. A
    # measurement, as in "step 0.35s", gives nothing, and nor does the counter of an evaluation.
    function counter(pattern,  found, rest) {
      if (!match(line, pattern) || substr(line, 1, RSTART + RLENGTH) ~ aside) return ""
      found = substr(line, RSTART, RLENGTH)
      rest = substr(line, RSTART + RLENGTH)
      if (rest ~ /^(\.[0-9]+)?[km][^a-z]/) return "-"
      if (rest ~ /^(\.[0-9]|[a-z%])/) return ""
      sub(/^.*[^0-9,.]/, "", found)
      gsub(/,/, "", found)
      return found + 0
    }
    # As in "batch 7/50", "7/50 batches" or "[7/50]". That of "epoch [7/50]" is none.
    function batch(  rest) {
      rest = line
      sub(/epochs?[ :[]*[0-9]+(\/[0-9]+)?/, "", rest)
      if (!match(rest, /(batch[ :]*|\[ *)[0-9]+\/ *[0-9]|[0-9]+\/ *[0-9]+ batches/) || substr(rest, 1, RSTART) ~ aside) return ""
      rest = substr(rest, RSTART, RLENGTH)
      sub(/^[^0-9]*/, "", rest)
      return rest + 0
    }
    # The first bar of training has its length. Bars of another length are evaluations, unless the
    # first has ended before any metric, as that of loading does.
    function read_bar(  title, rest, parts) {
      title = rest = line
      if (line ~ /%\|/) {
        sub(/[0-9]+%\|.*/, "", title)
        sub(/^.*%\|[^|]*\|/, "", rest)
        if (title !~ /^ *$|epoch|train|step|iter/ || title ~ aside "|split") return
      }
      split(rest, parts, "/")
      if (!total || (!hasTrained && bar == total && parts[2] + 0 != total)) {
        total = parts[2] + 0
        if (lengths[total]++) hasRestarted = 1
        bar = "-"
      }
      if (parts[2] + 0 != total) return
      if (bar != "-" && parts[1] + 0 < bar) hasRestarted = 1
      bar = parts[1] + 0
    }
    # `finite`, `nan` or nothing. After a word, as in "kl loss" or "min loss", it is some other loss.
    function training_loss(hasPlace,  rest, before, value) {
      for (rest = line; match(rest, "[^a-z_/](train[_/]|total_)?loss" gap "-?([0-9]|(nan|inf|infinity)[^a-z])"); ) {
        before = before substr(rest, 1, RSTART)
        value = substr(rest, RSTART + 1, RLENGTH - 1)
        rest = substr(rest, RSTART + RLENGTH)
        if (before ~ aside) return ""
        if (before !~ /[^a-z0-9][a-z]+ $/ || before ~ /[^a-z](train|training|total|avg|average|mean) $/)
          return value !~ /(nan|inf|infinity).$/ ? "finite" : hasPlace ? "nan" : ""
        before = before value
      }
    }
    function read_line(  found, hasEpoch, loss) {
      isBar = line ~ /[0-9]%\|.*\| *[0-9]+\/[0-9]+ / || line ~ /^ *[0-9]+\/[0-9]+ .*[mu]?s\/step/
      hasMetric = line ~ /(loss|reward|acc|ppl)[^ ]*( \([a-z]*\))?[ :=(|"]+-?([0-9]|nan|inf)/
      isHeading = line ~ /total_timesteps|global_step[ :=]|(epoch|iteration|step) [0-9]+\/[0-9]/
      if (!isBar && !hasMetric && !isHeading) return
      if ((found = counter("[^a-z_/]epoch(\\(train\\))?" gap "[0-9]+(\\.[0-9]+)?")) != "") { epoch = found; hasEpoch = 1 }
      found = counter("[^a-z_](global[_ ]step|num_updates|total_timesteps)" gap count)
      if (found == "") found = counter("[^a-z_/-](train_)?(step|iter|iteration)" gap count)
      if (found == "") found = counter("[^a-z_/]epoch[^]]*\\] ?\\[ *[0-9]+")
      if (found == "") found = counter("[^a-z_/-](steps=|it )" count)
      if (found == "" && !isBar) found = batch()
      if (found != "") { step = found; isCounted = 1 }
      if (isBar) read_bar()
      loss = training_loss(isBar || found != "" || hasEpoch)
      if (loss == "finite") hasFinite = 1
      # One NaN before the first step may be a starting value.
      if (loss == "nan" && (hasFinite || found + 0 > 0 || ++nans > 1)) ending = "nan"
      else if (loss == "finite" || (hasMetric && ending == "crash")) ending = "fine"
      if (hasMetric) hasTrained = 1
    }
    BEGIN {
      epoch = step = bar = "-"; ending = "fine"
      gap = "[] \"\047:=#[(|]*"
      count = "[0-9]+(,[0-9][0-9][0-9])*"
      aside = "[^a-z](eval|val[^u]|test|sanity|predict|best)"
    }
    {
      gsub(/\033\[[0-9;?]*[A-Za-z]/, "")
      line = " " tolower($0) " "
      # It may follow a bar on the same line.
      hasCrashed = sub(/traceback \(most recent call last\).*/, "", line)
      read_line()
      if (hasCrashed && ending == "fine" && !isHarmless) ending = "crash"
      # Python prints these and goes on.
      if (line ~ /exception (ignored|in thread)|--- logging error|error in atexit/) isHarmless = 1
      else if (hasCrashed) { wasHarmless = isHarmless; isHarmless = 0 }
      else if (line ~ /during handling of the above|the above exception was/) isHarmless = wasHarmless
    }
    END {
      # A bar that starts over counts within something, and says nothing without its epoch.
      if (!isCounted && (!hasRestarted || epoch != "-")) step = bar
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
