let meet arrived =
  Atomic.incr arrived;
  while Atomic.get arrived < 2 do Domain.cpu_relax () done

(* Runs the two jobs on two domains, each after a random delay. *)
let both left right =
  let before = Atomic.make 0 and after = Atomic.make 0 in
  let side delay job =
    meet before;
    for _ = 1 to delay do Domain.cpu_relax () done;
    ignore (Sys.opaque_identity (job ()));
    meet after
  in
  let delay = Random.int 30_000 in
  let other = Domain.spawn (fun () -> side delay right) in
  side (Random.int 30_000) left;
  Domain.join other

let twice job = both job job

let main cases =
  Random.self_init ();
  List.iter (fun (name, case) -> prerr_endline ("[case] " ^ name); case ()) cases
