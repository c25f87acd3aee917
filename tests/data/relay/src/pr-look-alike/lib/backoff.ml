let retries = ref 0

let delay_ms attempt = Int.min 1000 (1 lsl attempt)

(* Gives up after [limit] failures. *)
let persist limit attempt =
  let rec go budget =
    if budget > 0 && not (attempt ()) then (incr retries; go (budget - 1))
  in
  go limit;
  limit
