"""Racy programs with inlined frames, and the changes that people make to their binaries."""

import re
import struct
import subprocess
from collections import defaultdict
from pathlib import Path

from support import call, write

# A relaxed flag orders the two writes in time but not for TSan, so each run has exactly one report.
STOCK_C = """\
#include <pthread.h>
#include <sched.h>
volatile long count, written;
static inline __attribute__((always_inline)) void bump(long by) {
    count = by;
}
__attribute__((noinline)) void restock(long by) {
    bump(by);
    __atomic_store_n(&written, 1, __ATOMIC_RELAXED);
}
static void *clerk(void *unused) {
    restock(1);
    return unused;
}
void open_shop(void) {
    pthread_t thread;
    pthread_create(&thread, 0, clerk, 0);
    while (!__atomic_load_n(&written, __ATOMIC_RELAXED)) sched_yield();
    restock(2);
    pthread_join(thread, 0);
}
"""
MAIN_C = "void open_shop(void);\nint main(void) {\n    open_shop();\n    return 0;\n}\n"

STOCK_CC = """\
#include <pthread.h>
#include <sched.h>
long written;
namespace shop {
template <class T> struct Shelf {
    T count;
    __attribute__((always_inline)) void bump(T by) { count = by; }
    __attribute__((noinline)) void put(T by) { bump(by); __atomic_store_n(&written, 1, __ATOMIC_RELAXED); }
};
Shelf<long> shelf;
namespace {
__attribute__((noinline)) void restock(long by) { shelf.put(by); }
}
}
extern "C" void open_shop(void) {
    pthread_t thread;
    pthread_create(&thread, 0, [](void *unused) { shop::restock(1); return unused; }, 0);
    while (!__atomic_load_n(&written, __ATOMIC_RELAXED)) sched_yield();
    shop::restock(2);
    pthread_join(thread, 0);
}
"""

SOURCES = {"lib/stock.c": STOCK_C, "lib/shelf.cc": STOCK_CC, "main.c": MAIN_C}
FRAME = re.compile(r"#\d+ (.*) (\S+?)(?::(\d+))?(?::\d+)? \((\S+)\+0x(\w+)\)")


def build(folder, name, compiler="gcc", *flags, inputs=("lib/stock.c", "main.c")):
    """Builds folder/NAME from sources that are in the folder."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    call(folder, compiler, "-g", "-O1", "-fsanitize=thread", "-pthread", "-Wl,--build-id", *inputs, *flags, "-o", name)
    return folder / name


def copy(binary, target, *options):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    call(binary.parent, "objcopy", *options, binary, target)
    return Path(target)


def strip(binary, target):
    return copy(binary, target, "--strip-all")


def debug_file(binary, target):
    return copy(binary, target, "--only-keep-debug")


def build_id(binary):
    return re.search(r"Build ID: (\w+)", call(binary.parent, "readelf", "-n", binary))[1]


def section(binary, name):
    """Its offset and size in the file."""
    table = call(binary.parent, "readelf", "-SW", binary)
    found = re.search(rf" {re.escape(name)} +\w+ +\w+ (\w+) (\w+)", table)
    return int(found[1], 16), int(found[2], 16)


def patched(binary, name, at, data):
    """The file's bytes, with `data` written at an offset in a section."""
    contents = bytearray(binary.read_bytes())
    start = section(binary, name)[0] + at
    contents[start:start + len(data)] = data
    return bytes(contents)


def bomb(binary, folder):
    """A copy whose compressed debug information claims to be a terabyte."""
    packed = copy(binary, folder / "packed", "--compress-debug-sections=zlib")
    return patched(packed, ".debug_info", 8, struct.pack("<Q", 1 << 40))


def race_log(program, options="", **env):
    env |= {"PATH": "/usr/bin:/bin", "TSAN_OPTIONS": f"atexit_sleep_ms=0 {options}"}
    done = subprocess.run([program], env=env, capture_output=True, text=True)
    if "WARNING: ThreadSanitizer: data race" not in done.stderr:
        raise AssertionError(f"{program} reported no race: {done.stderr}")
    return done.stderr


def without_build_ids(log):
    """As gcc 12 prints it. Newer versions and clang name the build of each frame."""
    return re.sub(r" \(BuildId: \w+\)", "", log)


def places(log, module):
    """For each offset in the module, its frames' functions, files and lines."""
    found = defaultdict(list)
    for function, file, line, name, offset in FRAME.findall(log):
        if Path(name).name == module and (function, file, line) not in found[offset]:
            found[offset].append((function, file, line))
    return dict(found)


CACHE_ML = """\
let hits = ref 0
let[@inline never] store key =
  hits := !hits + key;
  print_int !hits
let[@inline never] ( +=. ) a b =
  store (a + b);
  a
let () =
  List.iter (fun key ->
      ignore (key +=. 1);
      print_newline ()) [1]
"""


def build_ocaml(folder, assembler):
    """With "clang" the object gets a line table and no unit, as on a switch that was built with clang."""
    write(folder, {"lib/cache.ml": CACHE_ML})
    call(folder, "ocamlopt", "-g", "-S", "-c", "lib/cache.ml")
    call(folder, assembler, "-c", "lib/cache.s", "-o", "lib/cache.o")
    call(folder, "ocamlopt", "-g", "-ccopt", "-Wl,--build-id", "lib/cache.cmx", "-o", "cache.exe")
    return folder / "cache.exe"


def call_site(binary, caller, callee):
    """The symbol that matches `caller`, and the offset that TSan would print for its call of `callee`."""
    for symbol in re.findall(rf"(?m) [tT] ({caller})$", call(binary.parent, "nm", binary)):
        code = call(binary.parent, "objdump", f"--disassemble={symbol}", "--no-show-raw-insn", binary)
        found = re.search(rf"\t(?:call|bl)\s+\w+ <{callee}>\n\s*(\w+):", code)
        if found:
            return symbol, int(found[1], 16) - 1
    raise AssertionError(f"no {caller} calls {callee}")
