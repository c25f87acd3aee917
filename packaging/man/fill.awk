# Reads each command's --help after a line "==COMMAND", and then copies the template.

function roff(text) {
    gsub(/-/, "\\-", text)
    return "\\&" text
}

FNR == NR && /^==/ {
    command = substr($0, 3)
    is_prose = command != ""
    command_count += is_prose
    next
}

FNR == NR && /^Usage: / {
    sub(/^Usage: [^ ]* /, "")
    sub(/ \[options\]/, "")
    if (command != "")
        commands = commands ".TP\n.B " roff($0) "\n"
    next
}

# The same option with the same help is listed once, with the commands that take it.
FNR == NR && /^  --/ {
    match($0, /^  --[a-z-]+( [A-Z][^ ]*)?/)
    option = substr($0, 3, RLENGTH - 2)
    help = substr($0, RLENGTH + 1)
    sub(/^ */, "", help)
    if (option == "--help")
        next
    key = option SUBSEP help
    if (!(key in takers))
        order[++option_count] = key
    takers[key] = takers[key] (takers[key] == "" ? "" : ", ") (command == "" ? "no command" : command)
    taker_count[key] += command != ""
    next
}

# The template has the exit statuses in full.
FNR == NR && /^Exit status/ { is_prose = 0 }
FNR == NR && is_prose && /^[^ ]/ && !/^Options:/ { commands = commands roff($0) "\n" }
FNR == NR { next }

/^@COMMANDS_AND_OPTIONS@$/ {
    printf ".SH COMMANDS\n%s.SH OPTIONS\n", commands
    for (i = 1; i <= option_count; i++) {
        split(order[i], parts, SUBSEP)
        who = taker_count[order[i]] == command_count - 1 ? "any command but symbolize" : takers[order[i]]
        printf ".TP\n.B %s\nWith %s: %s.\n", roff(parts[1]), who, roff(parts[2])
    }
    printf ".TP\n.B %s\nShow the help, of a command if one is named.\n", roff("--help")
    next
}

{ print }
