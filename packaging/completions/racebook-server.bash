# shellcheck shell=bash source=packaging/completions/racebook.bash
source "${BASH_SOURCE[0]%-server.bash}.bash"
