(* Buffers come from the slab library. *)

let peak = ref 0

let resize wanted =
  peak := Int.max !peak wanted;
  wanted

let borrow () =
  let block = Slab.Pool.take 16 in
  Bytes.length block
