let retries = ref 0

let delay_ms attempt = Int.min 1000 (1 lsl attempt)

(* Gives up after [limit] failures. *)
let retry limit attempt =
  let rec go left =
    if left > 0 && not (attempt ()) then (
      incr retries;
      go (left - 1))
  in
  go limit;
  limit
