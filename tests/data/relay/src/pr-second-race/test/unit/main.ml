open Relay
open Harness

(* One case for each module. *)
let checks = ref 0

let tally ok =
  incr checks;
  not ok

let () =
  let job = Job.make "mail" and memory = Sink.memory 64 and counting = Sink.counting () in
  main
    [ ("unit-tally", fun () -> twice (fun () -> not (tally true)));
      ("registry", fun () -> both (fun () -> Directory.Workers.publish 1 80 + 1) (fun () -> Courier.locate 1 + 1));
      ("sent", fun () -> both (fun () -> Gauge.Sent.add 1 + 1) (fun () -> Courier.deliver [ "a" ] + 1));
      ("lost", fun () -> twice (fun () -> Gauge.Lost.add 1 + 1));
      ("memory-sink", fun () -> twice (fun () -> Sink.broadcast [ memory ] "up"));
      ("counting-sink", fun () -> twice (fun () -> Sink.broadcast [ counting ] "up"));
      ("settings", fun () -> twice (fun () -> Config.get (Config.load [ "mail" ]) "mail" = None));
      ("priority", fun () -> twice (fun () -> Job.raise_rank ~by:2 job ^ "!"));
      ("attempts", fun () -> twice (fun () -> Job.restart job ^ "!"));
    ]
