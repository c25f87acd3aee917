type t = {
  name : string;
  mutable rank : int;
  mutable attempts : int;
  mutable failures : int;
}

let make name = { name; rank = 0; attempts = 0; failures = 0 }

let same a b = String.equal a.name b.name

let raise_rank ?(by = 1) ?(ceiling = 9) job =
  job.rank <-
    Int.min ceiling (job.rank + by);
  job.name

let restart job =
  job.attempts <- job.attempts + 1;
  String.uppercase_ascii job.name

let describe job = "job " ^ job.name
