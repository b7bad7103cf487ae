#compdef stepwatch
# Completion for zsh. Put this in ~/.zshrc, after compinit: source <(stepwatch completion zsh)
_stepwatch() {
  local found
  found=$(stepwatch __complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null </dev/null)
  if (($? == 3)); then
    _files
  elif [[ -n $found ]]; then
    compadd -- "${(@f)found}"
  fi
}
if [[ $funcstack[1] == _stepwatch ]]; then
  _stepwatch "$@"
else
  compdef _stepwatch stepwatch
fi
