let deliver messages =
  List.fold_left (fun sent _ -> sent + Gauge.Sent.add 1) 0 messages

let locate worker = max 0 (Directory.Workers.resolve worker)
