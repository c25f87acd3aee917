(* Keeps only the last letter. *)
type t = { owner : string; mutable last : string; mutable closed : bool }

let create owner = { owner; last = ""; closed = false }

let post box letter =
  Fiber.yield ();
  box.last <- letter;
  String.length box.owner

let latest box = Printf.sprintf "%s: %s" box.owner box.last ^ "."
