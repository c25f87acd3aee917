module type S = sig
  val write : string -> int
end

let null : (module S) =
  (module struct
    let write _ = 0
  end)

let counting () : (module S) =
  let bytes = ref 0 in
  (module struct
    let write line =
      bytes := !bytes + String.length line;
      0
  end)

let memory size : (module S) =
  let text = Buffer.create size in
  (module struct
    let write line =
      Buffer.add_string text line;
      String.length line
  end)

let broadcast sinks line =
  List.map (fun (module Out : S) -> Out.write line) sinks

let event name =
  let written = Tinylog.emit ("event " ^ name) in
  written + 1
