external fold : int -> int = "relay_checksum_fold"

let seal word = fold word land 0xffff
