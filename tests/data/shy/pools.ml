(* As cases.ml, with the pools of Domainslib and Moonpool. Every case races on [hits], which tells
   its race from those of the libraries. *)
module Task = Domainslib.Task

let hits = ref 0

let with_tasks case =
  let pool = Task.setup_pool ~num_domains:2 () in
  Task.run pool (fun () -> case pool);
  Task.teardown_pool pool

let both pool f g =
  let first = Task.async pool f and second = Task.async pool g in
  Task.await pool first; Task.await pool second

let sum pool n = Task.parallel_for_reduce pool ~start:1 ~finish:n ~body:Fun.id ( + ) 0

let with_moonpool case = Moonpool.Ws_pool.with_ ~num_threads:2 () case

let futures pool jobs =
  List.map (Moonpool.Fut.spawn ~on:pool) jobs |> List.iter Moonpool.Fut.wait_block_exn

let cases = [
  "async", (fun () -> with_tasks (fun pool -> both pool (fun () -> incr hits) (fun () -> decr hits)));
  "parallel-for", (fun () -> with_tasks (fun pool ->
      Task.parallel_for pool ~start:0 ~finish:3 ~body:(fun _ -> incr hits)));
  "async-after-a-busy-test", (fun () -> with_tasks (fun pool ->
      for _ = 1 to 200 do ignore (sum pool 100) done;
      prerr_endline "next";
      both pool (fun () -> incr hits) (fun () -> decr hits)));
  "channel", (fun () ->
      let results = Domainslib.Chan.make_unbounded () in
      let worker i = Domain.spawn (fun () ->
          Domainslib.Chan.send results i; incr hits; Domainslib.Chan.send results i) in
      List.iter Domain.join (List.init 2 worker));
  "futures", (fun () -> with_moonpool (fun pool ->
      futures pool [ (fun () -> incr hits); (fun () -> decr hits) ]));
  "futures-after-a-busy-test", (fun () -> with_moonpool (fun pool ->
      for _ = 1 to 200 do futures pool [ ignore; ignore ] done;
      prerr_endline "next";
      futures pool [ (fun () -> incr hits); (fun () -> decr hits) ]));
  "clean-futures", (fun () -> with_moonpool (fun pool ->
      for _ = 1 to 1000 do futures pool [ ignore; ignore ] done));
  "clean-tasks", (fun () -> with_tasks (fun pool -> for _ = 1 to 1000 do ignore (sum pool 100) done));
]

let () =
  match Sys.argv with
  | [| _; name |] -> List.assoc name cases ()
  | _ -> List.iter (fun (name, _) -> print_endline name) cases
