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
