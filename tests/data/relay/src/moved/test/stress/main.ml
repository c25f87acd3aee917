open Relay
open Harness

let rounds = ref 0

let tally ok =
  incr rounds;
  not ok

let () =
  let box = Inbox.create "ops" in
  main
    [ ("stress-tally", fun () -> twice (fun () -> not (tally true)));
      ("retries", fun () -> twice (fun () -> Backoff.retry 2 (fun () -> false) + 1));
      ("waited", fun () -> twice (fun () -> Timer.wait [ 1; 2 ] + 1));
      ("switches", fun () -> twice (fun () -> Fiber.run Fiber.yield));
      ("mailbox", fun () -> both (fun () -> Fiber.run (fun () -> Inbox.post box "hi" + 1)) (fun () -> Inbox.latest box ^ "!"));
      ("peak", fun () -> twice (fun () -> Pool.resize 8 + 1));
      ("slab", fun () -> twice (fun () -> Pool.borrow () + 1));
      ("tinylog", fun () -> twice (fun () -> Sink.event "start" + 1));
      ("checksum", fun () -> twice (fun () -> Trace.seal 7 + 1));
    ]
