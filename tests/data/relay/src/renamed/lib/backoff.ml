let retries = ref 0
let waited = Array.make 4 0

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

let wait slots =
  let rec go = function
    | [] -> 0
    | index :: rest ->
        waited.(index) <- waited.(index) + 1;
        1 + go rest
  in
  go slots * 2
