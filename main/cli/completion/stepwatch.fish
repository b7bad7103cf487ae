# Completion for fish. Put this in ~/.config/fish/config.fish: stepwatch completion fish | source
function __stepwatch_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct | string unescape)
    stepwatch __complete -- $words[2..-1] "$typed" 2>/dev/null </dev/null
    if test $status -eq 3
        __fish_complete_path "$typed"
    end
end
complete -c stepwatch -f -a '(__stepwatch_complete)'
