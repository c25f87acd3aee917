(* Totals of messages, by what became of them.

   A message is sent once its receiver has acknowledged it,
   and lost when its last retry has timed out. *)

let percent part whole = if whole = 0 then 0 else 100 * part / whole

module Sent = struct
  let total = ref 0

  let bump n =
    total := !total + n;
    n
end

module Lost = struct
  let total = ref 0

  let bump n =
    total := !total + n;
    n
end
