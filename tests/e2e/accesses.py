"""The accesses of tests/data/accesses/forms.ml, which default and live tests both expect."""

from support import ROOT

FORMS = ROOT / "tests/data/accesses"
# The function, what it calls to make the access, the expression and its data.
EXPECTED = [
    ("hit", "__tsan_write8", "hits := !hits + n", "hits"),
    ("record", "__tsan_write8", "s.count <- n", "s.count"),
    ("count", "__tsan_read8", "s.count", "s.count"),
    ("remember", "caml_modify", "c.last <- Some key", "c.last"),
    ("fill", "__tsan_write8", "slots.(i) <- i", "slots"),
    ("flag", "__tsan_write1", "Bytes.set flags i 'b'", "flags"),
    ("raise_to", "__tsan_write8", "g.level <- n", "g.level"),
    ("describe", "__tsan_read8", "{ level = 0; _ }", "level"),
    ("store", "camlStdlib__Hashtbl.replace", "Hashtbl.replace table key 1", "table"),
    ("submit", "camlStdlib__Queue.add", "Queue.add job jobs", "jobs"),
    ("backlog", "__tsan_read8", "Queue.length jobs", "jobs"),
]


def position(text, function, expression):
    """The line and column of the expression, at or after the function's name."""
    start = text.index(expression, text.index(f"] {function} "))
    return text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)


def expected_sites(text, unit="Forms"):
    return {(f"{unit}.{name}", *position(text, name, spelled), spelled, data) for name, _, spelled, data in EXPECTED}


def sites_of(run):
    fields = ("function", "line", "column", "expression", "data")
    return {tuple(site[field] for field in fields) for race in run["races"] for site in race["sites"]}
