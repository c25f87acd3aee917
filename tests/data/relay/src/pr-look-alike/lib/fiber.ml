open Effect.Deep

type _ Effect.t += Yield : unit Effect.t

let context_switches = ref 0
let yield () = Effect.perform Yield

let yield_times n =
  for _ = 1 to n do
    yield ()
  done

let stats () = Printf.sprintf "%d switches" !context_switches

let schedule body =
  try_with body ()
    {
      effc =
        (fun (type a) (request : a Effect.t) ->
          match request with
          | Yield ->
              Some
                (fun (rest : (a, _) continuation) ->
                  incr context_switches;
                  continue rest ())
          | _ -> None);
    }
