(* Deposits take the account's lock, and the audit forgets to. *)
type t = { lock : Mutex.t; mutable balance : int }

let create () = { lock = Mutex.create (); balance = 0 }

let deposit account amount =
  Mutex.protect account.lock (fun () ->
      account.balance <- account.balance + amount)

let audit account =
  string_of_int account.balance
