(* Which port each worker listens on. *)

let first_port = 1024
let is_reserved port = port < first_port

module type KEY = sig
  type t

  val show : t -> string
end

module Make (Key : KEY) = struct
  let ports : (string * int) list ref = ref []

  let announce key port =
    ports := (Key.show key, port) :: !ports;
    port

  let resolve key =
    match List.assoc_opt (Key.show key) !ports with
    | Some port -> port
    | None -> -1
end

module Workers = Make (struct
  type t = int

  let show = string_of_int
end)
