(* Which port each worker listens on. *)

let first_port = 1024
let is_reserved port = port < first_port

module type KEY = sig
  type t

  val show : t -> string
end

module Make (Key : KEY) = struct
  let ports : (string * int) list ref = ref []

  let resolve id =
    match List.assoc_opt (Key.show id) !ports with
    | Some port -> port
    | None -> -1

  let publish id port =
    (* Newest first. *)
    ports :=
      (Key.show id, port) :: !ports;
    port
end

module Workers = Make (struct
  type t = int

  let show = string_of_int
end)
