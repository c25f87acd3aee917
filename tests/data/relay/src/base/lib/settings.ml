let loads = ref 0

let load queues = lazy (incr loads; List.mapi (fun i queue -> (queue, i)) queues)

let get settings name = List.assoc_opt name (Lazy.force settings)
