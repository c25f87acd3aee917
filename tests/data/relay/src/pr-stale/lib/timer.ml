let waited = Array.make 4 0

let wait slots =
  let rec go = function
    | [] -> 0
    | index :: rest ->
        waited.(index) <- waited.(index) + 1;
        1 + go rest
  in
  go slots * 2
