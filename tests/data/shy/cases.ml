(* Races that timing hides, as tests meet them: with no sleep and no barrier.
   Cases whose names start with "clean" have none. With no argument, it lists the cases. *)
let hits = ref 0
let table = Hashtbl.create 16
let queue = Queue.create ()
let memo = ref None
let text = Buffer.create 16
let guard = Mutex.create ()
let guarded = ref 0
let log () = Mutex.protect guard (fun () -> incr guarded)
let churn n = ignore (Sys.opaque_identity (List.init n string_of_int))
let both f g = let other = Domain.spawn f in g (); Domain.join other
let workers n f = List.init n (fun i -> Domain.spawn (fun () -> f i)) |> List.iter Domain.join
let in_thread f = Thread.join (Thread.create f ())

let drain jobs =
  let waiting = Queue.of_seq (List.to_seq jobs) in
  let rec work () =
    match Mutex.protect guard (fun () -> Queue.take_opt waiting) with
    | Some job -> job (); work ()
    | None -> ()
  in
  workers 2 (fun _ -> work ())

(* Two domains that serve every test case. *)
let with_pool cases =
  let lock = Mutex.create () and changed = Condition.create () in
  let waiting = Queue.create () and unfinished = ref 0 in
  let update f = Mutex.protect lock (fun () -> f (); Condition.broadcast changed) in
  let await holds f =
    Mutex.protect lock (fun () -> while not (holds ()) do Condition.wait changed lock done; f ()) in
  let rec work () =
    match await (fun () -> not (Queue.is_empty waiting)) (fun () -> Queue.pop waiting) with
    | Some job -> job (); update (fun () -> decr unfinished); work ()
    | None -> ()
  in
  let domains = List.init 2 (fun _ -> Domain.spawn work) in
  cases (fun jobs ->
      List.iter (fun job -> update (fun () -> incr unfinished; Queue.push (Some job) waiting)) jobs;
      await (fun () -> !unfinished = 0) ignore);
  List.iter (fun _ -> update (fun () -> Queue.push None waiting)) domains;
  List.iter Domain.join domains

(* Calls [case] from 256 different stacks, as a suite of so many test cases does. *)
let suite case =
  let[@inline never] four f = f (); f (); f (); f (); ignore (Sys.opaque_identity 4) in
  let[@inline never] sixteen f = four f; four f; four f; four f; ignore (Sys.opaque_identity 5) in
  let[@inline never] many f = sixteen f; sixteen f; sixteen f; sixteen f; ignore (Sys.opaque_identity 6) in
  many case; many case; many case; many case

let cases = [
  "counter", (fun () -> both (fun () -> incr hits) (fun () -> incr hits));
  "workers", (fun () -> workers 2 (fun i -> Hashtbl.replace table i i));
  "late", (fun () -> both (fun () -> Queue.push 1 queue) (fun () -> churn 2000; Queue.push 2 queue));
  "memo", (fun () -> workers 3 (fun i -> if !memo = None then memo := Some i));
  "allocating", (fun () -> workers 2 (fun i -> churn (20000 * i); Buffer.add_char text 'x'; churn 20000));
  "drain", (fun () -> drain [ ignore; (fun () -> incr hits); (fun () -> incr hits); ignore ]);
  "printing", (fun () -> workers 2 (fun _ -> prerr_endline "start"; incr hits; prerr_endline "end"));
  "logged", (fun () -> both (fun () -> log (); incr hits; log ()) (fun () -> log (); decr hits; log ()));
  "announced", (fun () ->
      List.init 2 (fun _ -> prerr_endline "spawning"; Domain.spawn (fun () -> incr hits; log ()))
      |> List.iter Domain.join);
  "after-a-loop", (fun () -> workers 2 (fun _ -> for _ = 1 to 100 do log () done; incr hits; log ()));
  "tickets", (fun () ->
      let next = Atomic.make 0 in
      workers 2 (fun _ -> while Atomic.fetch_and_add next 1 < 2 do incr hits done));
  "collecting", (fun () -> workers 2 (fun _ -> incr hits; Gc.minor ()));
  "napping", (fun () -> workers 2 (fun i -> Unix.sleepf (0.005 *. float i); incr hits));
  "nested", (fun () -> workers 2 (fun _ -> workers 1 (fun _ -> incr hits)));
  "two-of-eight", (fun () -> workers 8 (fun i -> if i = 0 || i = 7 then incr hits));
  "threads", (fun () -> workers 2 (fun _ -> in_thread (fun () -> incr hits)));
  "thread-and-domain", (fun () -> both (fun () -> incr hits) (fun () -> in_thread (fun () -> decr hits)));
  "after-a-busy-test", (fun () ->
      for _ = 1 to 60 do both ignore ignore done;
      workers 2 (fun i -> Queue.push i queue));
  "after-256-tests", (fun () ->
      suite (fun () -> both log log);
      workers 2 (fun i -> log (); Queue.push i queue; log ()));
  "pool", (fun () -> with_pool (fun run -> run [ (fun () -> incr hits); (fun () -> decr hits) ]));
  "pool-after-a-busy-test", (fun () -> with_pool (fun run ->
      for _ = 1 to 500 do run [ ignore; ignore ] done;
      prerr_endline "next";
      run [ (fun () -> incr hits); (fun () -> decr hits) ]));
  "pool-after-256-tests", (fun () -> with_pool (fun run ->
      suite (fun () -> run [ ignore; ignore ]);
      run [ (fun () -> incr hits); (fun () -> decr hits) ]));
  "clean-locked", (fun () -> workers 4 (fun _ -> for _ = 1 to 20000 do log () done));
  "clean-spawns", (fun () -> for _ = 1 to 300 do workers 2 ignore done);
  "clean-threads", (fun () -> for _ = 1 to 300 do in_thread log done);
  "clean-atomic", (fun () ->
      let total = Atomic.make 0 in
      both (fun () -> for _ = 1 to 200000 do Atomic.incr total done)
        (fun () -> for _ = 1 to 200000 do Atomic.decr total done));
  "clean-spinning", (fun () ->
      for _ = 1 to 20 do
        let is_ready = Atomic.make false in
        both (fun () -> log (); Atomic.set is_ready true)
          (fun () -> while not (Atomic.get is_ready) do Domain.cpu_relax () done)
      done);
  "clean-pool", (fun () -> with_pool (fun run -> for _ = 1 to 3000 do run [ log; log ] done));
  "clean-256-tests", (fun () -> suite (fun () -> workers 2 (fun _ -> log (); log ())));
]

let () =
  match Sys.argv with
  | [| _; name |] -> List.assoc name cases ()
  | _ -> List.iter (fun (name, _) -> print_endline name) cases
