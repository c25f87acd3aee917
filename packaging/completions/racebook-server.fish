source (status dirname)/racebook.fish
