# Completion for racebook and racebook-server. Commands and options are read from their --help.

function __racebook_words
    set -l words (commandline -opc)
    if set -l dashes (contains -i -- -- $words)
        __fish_complete_subcommand --fcs-skip=$dashes
        return
    end
    set -l subcommand (string match -v -- '-*' $words[2])
    if test "$subcommand" = token
        set -a subcommand $words[3]
    end
    switch $words[-1]
        case --state
            printf '%s\n' open new regressed quiet fixed ignored
        case --sort
            printf '%s\n' last_seen first_seen reports
        case --scope
            printf '%s\n' read upload triage admin
        case --repeat
            echo auto
        case token
            $words[1] --help | string replace -rf '^  token ([a-z]+) +' '$1\t'
        case '*'
            if string match -q -- '-*' (commandline -ct)
                $words[1] $subcommand --help 2>/dev/null | string replace -rf '^  (--[a-z-]+).*  ' '$1\t'
            else if test (count $words) = 1
                $words[1] --help | string replace -rf '^  ([a-z][a-z-]*).*  ' '$1\t'
            else
                __fish_complete_path (commandline -ct)
            end
    end
end

for program in racebook racebook-server
    complete -c $program -e
    complete -c $program -f -a '(__racebook_words)'
end
