let taken = ref 0

let[@inline never] take size =
  taken := !taken + size;
  Bytes.create size
