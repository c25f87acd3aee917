(* Keeps only the last letter. *)
type t = {
  owner : string;
  mutable newest : string;
  mutable closed : bool;
}

let create owner = { owner; newest = ""; closed = false }

module Unsafe = struct
  let post box letter =
    Fiber.yield ();
    box.newest <- letter;
    String.length box.owner

  let latest box =
    Printf.sprintf "%s: %s" box.owner box.newest ^ "."
end
