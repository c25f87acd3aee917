let retries = ref 0
let waited = Array.make 4 0

let delay_ms attempt = Int.min 1000 (1 lsl attempt)

(* Gives up after [limit] failures. *)
let retry limit attempt =
  let rec loop left =
    if left > 0 && not (attempt ()) then begin incr retries; loop (left - 1) end
  in
  loop limit;
  limit

let wait slots =
  let rec loop = function
    | [] -> 0
    | slot :: rest -> waited.(slot) <- waited.(slot) + 1; 1 + loop rest
  in
  loop slots * 2
