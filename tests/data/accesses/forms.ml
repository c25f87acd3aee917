(* Each way in which OCaml reads and writes. A statement before each access takes the line that
   ThreadSanitizer reports. *)
type stats = { name : string; mutable count : int }
type cache = { size : int; mutable last : string option }
type gauge = { unit : string; mutable level : int }

let[@inline never] pause () = ignore (Sys.opaque_identity 0)
let hits = ref 0
let slots = Array.make 4 0
let flags = Bytes.make 8 'a'
let table : (int, int) Hashtbl.t = Hashtbl.create 8
let jobs : int Queue.t = Queue.create ()

let[@inline never] hit n =
  pause ();
  hits := !hits + n

let[@inline never] record s n =
  pause ();
  if n > 0 then
    s.count <- n

let[@inline never] count s =
  pause ();
  1 + s.count

let[@inline never] remember c key =
  pause ();
  c.last <- Some key;
  pause ()

let[@inline never] fill i =
  pause ();
  slots.(i) <- i

let[@inline never] flag i =
  pause ();
  Bytes.set flags i 'b'

let[@inline never] raise_to g n =
  pause ();
  g.level <- n

let[@inline never] describe g =
  pause ();
  match g with
  | { level = 0; _ } -> "empty"
  | { unit; _ } -> unit

let[@inline never] store key =
  pause ();
  Hashtbl.replace table key 1;
  pause ()

let[@inline never] submit job =
  pause ();
  Queue.add job jobs;
  pause ()

let[@inline never] backlog () =
  pause ();
  print_int (Queue.length jobs);
  pause ()
