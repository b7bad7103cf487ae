# Completion for bash. Put this in ~/.bashrc: source <(stepwatch completion bash)
_stepwatch() {
  local line=${COMP_LINE:0:COMP_POINT} words typed found candidate
  local before=${line%"$2"}
  local quote=${before: -1}
  [[ $quote == [\"\'] ]] && line=${before%?}${2// /\\ } || quote=
  # COMP_WORDS is also cut at ":" and "=". Without -r, read takes backslashes as the shell does.
  read -a words <<<"$line"
  [[ $line == *[^\\]' ' ]] && words+=('')
  typed=${words[${#words[@]} - 1]}
  COMPREPLY=()
  found=$(stepwatch __complete -- "${words[@]:1}" 2>/dev/null </dev/null)
  if [[ $? == 3 ]]; then
    compopt -o default 2>/dev/null
    return
  fi
  # Only what follows the last ":" or "=" is replaced, unless it was escaped.
  local replaced=${2//\\/}
  local kept=$((${#typed} - ${#replaced}))
  while IFS= read -r candidate; do
    if [[ -z $quote ]]; then
      [[ -n $candidate ]] && COMPREPLY+=("$(printf %q "${candidate:kept}")")
    elif [[ -n $candidate && $candidate != *[\"\'\\\$\`\!]* ]]; then
      COMPREPLY+=("${candidate:kept}")
    fi
  done <<<"$found"
}
complete -F _stepwatch stepwatch
