# shellcheck shell=bash
# Completion for racebook and racebook-server. Commands and options are read from their --help.

_racebook_words() {
    local program=$1 current=$2 previous=$3
    local -a command=()
    if ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} != -* ]]; then
        command=("${COMP_WORDS[1]}")
    fi
    if ((COMP_CWORD > 2)) && [[ ${COMP_WORDS[1]} == token ]]; then
        command+=("${COMP_WORDS[2]}")
    fi
    case $previous in
    --state) echo open new regressed quiet fixed ignored ;;
    --sort) echo last_seen first_seen reports ;;
    --scope) echo read upload triage admin ;;
    --repeat) echo auto ;;
    token) "$program" --help | sed -n 's/^  token \([a-z]*\) .*/\1/p' ;;
    *)
        if [[ $current == -* ]]; then
            "$program" "${command[@]}" --help | sed -n 's/^  \(--[a-z-]*\).*/\1/p'
        elif ((COMP_CWORD == 1)); then
            "$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p'
        fi
        ;;
    esac 2>/dev/null
}

_racebook() {
    local i
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        COMPREPLY=()
        ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$2")
        return 0
    done
    mapfile -t COMPREPLY < <(compgen -W "$(_racebook_words "$@")" -- "$2")
}

complete -o default -F _racebook racebook racebook-server
