open Relay
open Harness

let checks = ref 0

let tally ok =
  incr checks;
  not ok

let () =
  let job = Job.make "mail" and memory = Sink.memory 64 and counting = Sink.counting () in
  main
    [ ("unit-tally", fun () -> twice (fun () -> not (tally true)));
      ("registry", fun () -> both (fun () -> Registry.Workers.register 1 80 + 1) (fun () -> Registry.Workers.resolve 1 + 1));
      ("sent", fun () -> twice (fun () -> Gauge.Sent.bump 1 + 1));
      ("lost", fun () -> twice (fun () -> Gauge.Lost.bump 1 + 1));
      ("memory-sink", fun () -> twice (fun () -> Sink.broadcast [ memory ] "up"));
      ("counting-sink", fun () -> twice (fun () -> Sink.broadcast [ counting ] "up"));
      ("settings", fun () -> twice (fun () -> Settings.get (Settings.load [ "mail" ]) "mail" = None));
      ("priority", fun () -> twice (fun () -> Job.promote ~by:2 job ^ "!"));
      ("attempts", fun () -> twice (fun () -> Job.restart job ^ "!"));
    ]
