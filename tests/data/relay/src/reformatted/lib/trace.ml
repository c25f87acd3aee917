(* Events go to the vendored logger. *)
external fold : int -> int = "relay_checksum_fold"

let event name =
  let written = Tinylog.emit ("event " ^ name) in
  written + 1

let seal word = fold word land 0xffff
