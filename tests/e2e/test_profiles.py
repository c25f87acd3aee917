"""`racebook symbolize` on profiles: closures, folded stacks, and frames that perf could not name.

The samples are written as perf 6.1 prints them, since many CI machines forbid profiling.
"""

import re

import elf
from support import call, write
from test_symbolize import Filter

HOT = {
    "util.ml": "let[@inline always] mix x = (x * 31 + x / 7) lxor (x mod 13)\n",
    "hot.ml": """\
let r = ref 0
let[@inline never] times n f = for i = 1 to n do f i done
let[@inline never] ( += ) r n = r := !r + n
let () = times 4 (fun i ->
  r := Util.mix (!r + i))
let () = times 4 (fun i -> r += i)
""",
}
SPIN = "static int inner(int n) { return n + 1; }\nint main(int count, char **words) { return inner(count); }\n"
HEAD = "hot 41 2.5:  1000 cpu-clock: "


def functions(program, pattern):
    """(symbol, start, size), by address."""
    listed = re.findall(rf"(\w+) (\w+) [tT] ({pattern})\n", call(program.parent, "nm", "-Sn", program))
    return [(symbol, int(start, 16), int(size, 16)) for start, size, symbol in listed]


def collapsed(output):
    """The names that stackcollapse-perf.pl takes from call chains."""
    return [re.sub(r"\(.*|\+0x\w+$", "", name) for name in re.findall(r"(?m)^\t *\w+ (.+) \(\S*\)", output)]


class Closures(Filter):
    def setUp(self):
        super().setUp()
        write(self.scratch, HOT)
        call(self.scratch, "ocamlopt", "-g", *HOT, "-o", "hot")
        self.hot = self.scratch / "hot"
        self.closures = functions(self.hot, r"camlHot\S+fun_\d+")
        self.stamps = [symbol.split("_")[-1] for symbol, _, _ in self.closures]

    def test_every_sample_has_the_closures_own_first_line(self):
        names = []
        for (_, start, size), stamp in zip(self.closures, self.stamps):
            samples = (f"{HEAD}\n\t{start + i:16x} Hot.fun_{stamp}+{i:#x} ({self.hot})\n\n" for i in range(size))
            names += set(collapsed(self.symbolize("".join(samples))))
            self.assertEqual("util.ml:1:" in self.output, names[-1].endswith(":4"))
        self.assertCountEqual(names, ["Hot.fun@hot.ml:4", "Hot.fun@hot.ml:6"])

    def test_addresses_and_logs(self):
        symbol, start, size = max(self.closures, key=lambda closure: closure[2])
        self.symbolize("".join(f"{start + i:#x}\n" for i in range(size)), self.hot)
        self.assertEqual(set(re.findall(r"Hot\.\(.*\)", self.output)), {"Hot.(fun at hot.ml:4)"})
        inlined = re.search(r"(0x\w+) .*util\.ml:1", self.output)[1]
        frame = f"    #0 {symbol} util.ml:1 (hot+{inlined}) (BuildId: {elf.build_id(self.hot)})\n"
        self.assertIn("#0 Hot.(fun at hot.ml:4) util.ml:1 ", self.symbolize(frame, self.hot))
        self.assertIn("#0 Hot.fun util.ml:1 ", self.symbolize(frame))

    def test_folded_stacks(self):
        ((operator, _, _),) = functions(self.hot, r"camlHot\S+2b\S+")
        folded = (
            f"hot;main;camlHot__entry;Hot.times_9;Hot.fun_{self.stamps[0]} 57\r\n"
            f"my prog;hot`{self.closures[1][0]}+0x1f;{operator};do_irq_[k] 3 4\n"
            "Hot.fun_99999;[unknown];;a::f(int) 0.5\n"
            "Done; the count is 12\n"
        )
        lines = self.symbolize(folded, self.hot).split("\n")
        first = re.fullmatch(r"hot;main;Hot\.entry;Hot\.times;Hot\.fun@hot\.ml:(\d) 57\r", lines[0])
        second = re.fullmatch(r"my prog;hot`Hot\.fun@hot\.ml:(\d)\+0x1f;Hot\.\+=;do_irq_\[k\] 3 4", lines[1])
        self.assertEqual({first[1], second[1]}, {"4", "6"})
        self.assertEqual(lines[2:], folded.split("\n")[2:])
        self.assertIn(f";Hot.times;Hot.fun_{self.stamps[0]} 57", self.symbolize(folded))


class UnknownFrames(Filter):
    def build(self, *flags):
        write(self.scratch, {"spin.c": SPIN})
        call(self.scratch, "gcc", "-g", "-Wl,--build-id", *flags, "spin.c", "-o", "spin")
        self.program = self.scratch / "spin"
        self.stripped = elf.strip(self.program, self.scratch / "deployed/service")
        (_, self.inner, _), (_, main, _) = functions(self.program, "inner|main")
        listed = call(self.scratch, "objdump", "-F", "--disassemble=inner", "spin")
        self.offset = int(re.search(r"<inner> \(File Offset: (\w+)\)", listed)[1], 16)
        self.caller = main - self.inner + self.offset + 4

    def chain(self, module):
        return f"{HEAD}\n\t{self.offset:16x} [unknown] ({module})\n\t{self.caller:16x} [unknown] ({module})\n\n"

    def test_call_chains_and_folded_stacks(self):
        for flags in (["-pie"], ["-no-pie"], ["-no-pie", "-Wl,-z,noseparate-code"]):
            with self.subTest(flags):
                self.build(*flags)
                debug = elf.debug_file(self.program, self.scratch / "spin.debug")
                for module, binary in ((self.stripped, self.program), (self.stripped, debug), ("/gone/spin", debug)):
                    self.assertEqual(collapsed(self.symbolize(self.chain(module), binary)), ["inner", "main"])
                self.assertRegex(self.output, r"inner \(/gone/spin\) \S*spin\.c:1")
                folded = f"spin;[spin <{self.caller:x}>];[other <{self.offset:x}>];[spin <{self.offset:x}>] 2\n"
                self.assertEqual(self.symbolize(folded, debug), f"spin;main;[other <{self.offset:x}>];inner 2\n")

    def test_samples_without_a_chain(self):
        self.build("-no-pie")
        for module in (self.stripped, "[unknown]"):
            self.assertIn(" inner (", self.symbolize(f"{HEAD} {self.inner:x} [unknown] ({module})\n", self.program))
        self.build("-pie")
        sample = f"{HEAD} {0x55B2E4BBD000 + self.offset:x} [unknown] ({self.stripped})\n"
        self.assertEqual(self.symbolize(sample, self.program), sample)
        self.assertIn("--show-mmap-events", self.errors)
        mapping = "hot 41 2.4: PERF_RECORD_MMAP2 41/41: [0x55b2e4bbe000(0x1000) @ 0x1000 fe:00 11 32]: r-xp"
        self.assertIn(" inner (", self.symbolize(f"{mapping} {self.stripped}\n{sample}", self.program))

    def test_no_other_file_or_build_is_used(self):
        self.build()
        for module in ("/gone/python3", "[unknown]"):
            self.assertEqual(self.symbolize(self.chain(module), self.program), self.chain(module))
        earlier = elf.strip(self.program, self.scratch / "earlier/spin")
        self.build("-fno-omit-frame-pointer", "-Wl,--build-id=0x1234")
        self.assertEqual(self.symbolize(self.chain(earlier), self.program), self.chain(earlier))
        self.assertIn("another build id", self.errors)
