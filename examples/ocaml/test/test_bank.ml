open Bank

(* Waiting a while is no synchronization. *)
let wait seconds =
  let until = Sys.time () +. seconds in
  while Sys.time () < until do
    Domain.cpu_relax ()
  done

let () =
  let account = Account.create () in
  let teller =
    Domain.spawn (fun () ->
        Account.deposit account 100;
        wait 0.2)
  in
  wait 0.05;
  print_endline ("The audit found " ^ Account.audit account);
  Domain.join teller
