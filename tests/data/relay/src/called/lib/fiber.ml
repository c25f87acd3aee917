open Effect.Deep

type _ Effect.t += Yield : unit Effect.t

let switches = ref 0
let yield () = Effect.perform Yield

let yield_times n =
  for _ = 1 to n do
    yield ()
  done

let run body =
  try_with body ()
    {
      effc =
        (fun (type a) (request : a Effect.t) ->
          match request with
          | Yield ->
              Some
                (fun (k : (a, _) continuation) ->
                  incr switches;
                  continue k ())
          | _ -> None);
    }
