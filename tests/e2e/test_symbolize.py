"""`racebook symbolize`, and through it what the worker makes of real compilers' output."""

import ctypes
import gzip
import lzma
import os
import random
import re
import subprocess

import elf
from support import CLIENT, Case, shop_log

IN_OPEN = 0x20


class Filter(Case):
    def symbolize(self, text, *binaries, args=(), expect=0):
        command = [CLIENT, "symbolize", *(f"--binary={binary}" for binary in binaries), *args]
        stdin = text.encode() if isinstance(text, str) else text
        done = subprocess.run(command, input=stdin, env=self.env, capture_output=True, timeout=120)
        self.output, self.errors = (stream.decode(errors="replace") for stream in (done.stdout, done.stderr))
        self.assertEqual(done.returncode, expect, self.errors)
        return self.output

    def stock(self, *options, **inputs):
        elf.write(self.scratch, elf.SOURCES)
        return elf.build(self.scratch, "shop", *options, **inputs)

    def stripped_log(self, program):
        return elf.race_log(elf.strip(program, self.scratch / "stripped" / program.name))


class AgreesWithTsan(Filter):
    """The log of a stripped program, with its binary, must read as TSan prints the unstripped one."""

    def assert_restored(self, want, bare_log, module, *binaries):
        got = elf.places(self.symbolize(bare_log, *binaries), module)
        # clang links its runtime in, and that has no lines.
        own = {offset: frames for offset, frames in want.items() if frames[0][2]}
        self.assertGreaterEqual(len(own), 3)
        self.assertTrue(any(len(frames) > 1 for frames in own.values()), "nothing was inlined")
        self.assertEqual({offset: got[offset] for offset in own}, own)
        self.assertEqual(self.errors, "")

    def test_compiler_flags(self):
        for options in (
            ("gcc",),
            ("gcc", "-gdwarf-4", "-no-pie"),
            ("gcc", "-O2", "-flto"),
            ("clang", "-gdwarf-5"),
            ("clang", "-gdwarf-4", "-no-pie", "-O0"),
        ):
            with self.subTest(options):
                program = self.stock(*options)
                want = elf.places(elf.race_log(program), "shop")
                self.assert_restored(want, self.stripped_log(program), "shop", program)

    def test_cxx(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                program = self.stock(compiler, "-O0", "-fno-exceptions", inputs=("lib/shelf.cc", "main.c"))
                want = elf.places(elf.race_log(program), "shop")
                self.assert_restored(want, self.stripped_log(program), "shop", program)
                self.assertIn("shop::Shelf<long>::put(long)", self.output)

    def test_compressed_sections_and_debug_files(self):
        program = self.stock()
        want, log = elf.places(elf.race_log(program), "shop"), self.stripped_log(program)
        for method in ("zlib", "zlib-gnu", "zstd"):
            with self.subTest(method):
                packed = elf.copy(program, self.scratch / method / "shop", f"--compress-debug-sections={method}")
                self.assert_restored(want, log, "shop", packed)
        debug = elf.debug_file(program, self.scratch / "shop.debug")
        self.assert_restored(want, log, "shop", debug, self.scratch / "stripped/shop")
        log = elf.without_build_ids(log)
        self.assertEqual(self.symbolize(log, debug), log)
        self.assertIn("name the binary too", self.errors)

    def test_shared_library(self):
        elf.write(self.scratch, elf.SOURCES)
        library = elf.build(self.scratch, "full/libstock.so", "gcc", "-shared", "-fPIC", inputs=["lib/stock.c"])
        program = elf.build(self.scratch, "shop", "gcc", "-Lfull", "-lstock", inputs=["main.c"])
        stripped = elf.strip(library, self.scratch / "stripped/libstock.so")
        want = elf.places(elf.race_log(program, LD_LIBRARY_PATH=library.parent), "libstock.so")
        self.assert_restored(want, elf.race_log(program, LD_LIBRARY_PATH=stripped.parent), "libstock.so", library)

    def test_frames_are_renumbered_and_other_text_is_kept(self):
        program = self.stock()
        log = "".join(f"7: {line}\r\n" for line in self.stripped_log(program).splitlines())
        lines = self.symbolize(log, program).split("\r\n")
        self.assertEqual([line for line in lines if "#" not in line], [x for x in log.split("\r\n") if "#" not in x])
        first_stack = re.findall(r"(?m)^7:     #(\d) (\w+)", self.output)[:4]
        self.assertEqual(first_stack, [("0", "bump"), ("1", "restock"), ("2", "open_shop"), ("3", "main")])

    def test_other_numbered_text_is_no_frame(self):
        program = self.stock()
        log = self.stripped_log(program)
        want = self.symbolize(log, program)

        def in_docker(text):
            return "".join(f"#12 3.45 {line}\n" for line in text.splitlines())

        self.assertEqual(self.symbolize(in_docker(log), program), in_docker(want))
        self.assertEqual(self.errors, "")
        aside = "fixed #123 in lib/stock.c:5\n"
        self.assertEqual(self.symbolize(log.replace("\n", "\n" + aside), program).replace(aside, ""), want)

    def test_a_full_path_needs_no_option(self):
        for compiler in ("gcc", "clang"):
            log = elf.race_log(self.stock(compiler), "symbolize=0 stack_trace_format='    #%n %f %S (%m+%o)'")
            self.assertRegex(self.symbolize(log), r"#0 bump \S*lib/stock\.c:5:", compiler)

    def test_another_build_is_not_used(self):
        for compiler, warning in (("gcc", "does not match"), ("clang", "another build id")):
            with self.subTest(compiler):
                log = self.stripped_log(self.stock(compiler))
                log = elf.without_build_ids(log) if compiler == "gcc" else log
                self.assertEqual(self.symbolize(log, self.stock(compiler, "-O0")), log)
                self.assertIn(warning, self.errors)


class OCaml(Filter):
    def test_names_need_no_binary(self):
        log = shop_log("base.1")
        output = self.symbolize(log)
        self.assertEqual(output.count("\n"), log.count(b"\n"))
        self.assertNotRegex(output, r"caml[A-Z]")
        self.assertRegex(output, r"#\d Shop\.Cache\.\w+ lib/cache\.ml:\d+ \(run_tests\.exe\+0x")
        self.assertRegex(output, r"#\d [\w.]+\.\(fun at (\w+\.ml:\d+)\) \w+/\1 ")

    def test_packed_and_long_input(self):
        log = shop_log("base.1")
        output = self.symbolize(log)
        self.assertTrue(self.symbolize(gzip.compress(log * 50, 1)) == output * 50)
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assertTrue(self.symbolize(log.decode().encode(encoding)) == output, encoding)
        for packer in ("zstd", "pzstd"):
            packed = subprocess.run([packer, "-q"], input=log, capture_output=True, check=True).stdout
            self.assertTrue(self.symbolize(packed) == output, packer)

    def test_lines_with_either_assembler(self):
        for assembler in ("gcc", "clang"):
            with self.subTest(assembler):
                program = elf.build_ocaml(self.scratch, assembler)
                symbol, offset = elf.call_site(program, r"camlCache\S+2b\S+", r"camlCache\S+store_\d+")
                self.symbolize(f"    #0 {symbol} <null> (cache.exe+{offset:#x})\n", program)
                self.assertRegex(self.output, r"^    #0 Cache\.\(\+=\.\) lib/cache\.ml:6:\d+ \(cache\.exe\+")
        self.assertNotIn(".debug_info", elf.call(self.scratch, "readelf", "-S", "lib/cache.o"))

    def test_perf_script(self):
        program = elf.build_ocaml(self.scratch, "gcc")
        symbol, offset = elf.call_site(program, r"camlCache\S+fun_\d+", r"camlCache\S+2b\S+")
        start = int(re.search(rf"(\w+) . {re.escape(symbol)}\n", elf.call(self.scratch, "nm", program))[1], 16)
        stamp, inside = symbol.split("_")[-1], offset - start
        head = "cache.exe 41 [001] 2.5:  1000 cycles:u: "
        samples = (
            f"{head}\n\t{offset:16x} Cache.fun_{stamp}+{inside:#x} ({program})\n\t  ff [unknown] ([unknown])\n\n"
            f"{head} {0x55CD722D7000 + offset:x} {symbol}+{inside:#x} ({program})\n"
            f"{head} {offset + 1:x} {symbol}+{inside:#x} ({program})\n"
        )
        lines = self.symbolize(samples).splitlines()
        tail = re.escape(f" Cache.fun@cache.ml:9+{inside:#x} ({program}) lib/cache.ml:10:") + r"\d+$"
        self.assertRegex(lines[1], f"^\t +{offset:x}{tail}")
        self.assertEqual([lines[0], *lines[2:4]], [head, "\t  ff [unknown] ([unknown])", ""])
        self.assertRegex(lines[4], tail)
        self.assertTrue(lines[5].endswith(f" Cache.fun+{inside:#x} ({program})"), "no such address in this build")


class Addresses(Filter):
    def test_same_answers_as_llvm_symbolizer(self):
        program = self.stock("gcc", "-O2")
        symbols = elf.call(self.scratch, "nm", "-S", program)
        functions = re.findall(r"(\w+) (\w+) [tT] (?:restock|clerk|open_shop)\n", symbols)
        addresses = [f"{int(start, 16) + i:#x}" for start, size in functions for i in range(int(size, 16))]
        want = elf.call(self.scratch, "llvm-symbolizer", "--obj", program, *addresses).split()
        lines = self.symbolize("\n".join(addresses), program).splitlines()
        self.assertGreater(len(lines), len(addresses))
        self.assertEqual([word for line in lines for word in line.split()[1:3]], want)

    def test_unknown_addresses_and_words(self):
        program = self.stock()
        self.assertEqual(self.symbolize("0xffffffffffffffff\n7\n", program), "0xffffffffffffffff ?? ??:0\n7 ?? ??:0\n")
        self.assertEqual(self.symbolize("then\nadd\n", program), "then\nadd\n")
        self.assertEqual(self.symbolize("0x10\n"), "0x10\n")
        self.assertIn("--binary", self.errors)


class BadInput(Filter):
    def test_errors_name_their_cause(self):
        program = self.stock()
        (self.scratch / "cut").write_bytes(program.read_bytes()[:9000])
        (self.scratch / "empty").touch()
        os.mkfifo(self.scratch / "pipe")
        elf.call(self.scratch, "gcc", "-c", "main.c")
        for name, cause in (
            ("cut", "cut short"),
            ("empty", "not an ELF file"),
            ("main.c", "not an ELF file"),
            ("main.o", "neither an executable"),
            ("pipe", "not a regular file"),
            ("absent", "missing"),
        ):
            with self.subTest(name):
                self.symbolize("0x10\n", self.scratch / name, expect=2)
                self.assertRegex(self.errors, f"{name}: .*{cause}")
        self.symbolize(gzip.compress(b"0x10\n")[:-6], expect=2)
        self.assertIn("gzip", self.errors)
        self.symbolize(lzma.compress(b"0x10\n"), expect=2)
        self.assertIn("compressed with xz", self.errors)
        for word, cause in (("absent.log", "absent.log"), ("-xy", "-x is not"), ("--binary", "--binary needs")):
            self.symbolize("", args=[word], expect=2)
            self.assertIn(cause, self.errors)

    def test_a_compression_bomb_spoils_only_its_section(self):
        program = self.stock()
        log = self.stripped_log(program)
        program.write_bytes(elf.bomb(program, self.scratch))
        self.assertIn("#0 restock lib/stock.c:5", self.symbolize(log, program))
        self.assertIn(".debug_info is damaged, or too large", self.errors)

    def test_corruption_never_ends_the_filter(self):
        program = self.stock()
        log, damaged, chance = self.stripped_log(program), self.scratch / "damaged/shop", random.Random(7)
        damaged.parent.mkdir()
        for name in (".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".symtab", ".strtab") * 2:
            at = chance.randrange(elf.section(program, name)[1] - 8)
            damaged.write_bytes(elf.patched(program, name, at, chance.randbytes(8)))
            self.assertIn("SUMMARY: ThreadSanitizer", self.symbolize(log, damaged), name)

    def test_no_path_that_a_binary_names_is_opened(self):
        """Each of these files is one that libdw looks for by itself."""
        elf.write(self.scratch, elf.SOURCES)
        bait = self.scratch / "bait"
        split = elf.build(self.scratch, "bait/split", "gcc", "-gsplit-dwarf").rename(self.scratch / "split")
        self.assertTrue(list(bait.glob("*.dwo")))
        one_unit = ("-fno-sanitize=thread", "-shared", "-fPIC", "-Wl,-Bsymbolic")
        program = elf.build(self.scratch, "shop", "gcc", *one_unit, inputs=["lib/stock.c"])
        debug = elf.debug_file(program, bait / "shop.debug")
        (self.scratch / "link").write_bytes(bytes(debug) + b"\0" + bytes.fromhex(elf.build_id(program)))
        links = ["--add-section", f".gnu_debugaltlink={self.scratch}/link", f"--add-gnu-debuglink={debug}"]
        linked = elf.copy(program, self.scratch / "linked", *links)
        # The producer's form becomes DW_FORM_GNU_strp_alt: a string in the linked file.
        elf.call(self.scratch, "objcopy", "--dump-section", ".debug_abbrev=abbrev", linked, "unused")
        abbrev = (self.scratch / "abbrev").read_bytes()
        (self.scratch / "abbrev").write_bytes(abbrev.replace(b"\x25\x0e", b"\x25\xa1\x3e"))
        elf.call(self.scratch, "objcopy", "--update-section", ".debug_abbrev=abbrev", linked)

        libc = ctypes.CDLL(None)
        events = libc.inotify_init1(os.O_NONBLOCK)
        self.addCleanup(os.close, events)
        self.assertGreater(libc.inotify_add_watch(events, bytes(bait), IN_OPEN), 0)
        for binary in (split, linked):
            address = elf.call_site(binary, "open_shop", "restock")[1]
            self.assertRegex(self.symbolize(f"{address:#x}\n", binary), r"open_shop \S*lib/stock\.c:19")
        self.assertRaises(BlockingIOError, os.read, events, 4096)
        debug.read_bytes()
        self.assertIn(b"shop.debug", os.read(events, 4096))
