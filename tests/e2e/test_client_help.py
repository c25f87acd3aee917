"""The manual, the man pages and the completions say what --help says, and wrong usage is explained."""

import json
import re
import subprocess

from support import BUILD, ROOT, Case

COMPLETIONS = ROOT / "packaging/completions"
BASH = """
source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_racebook "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
"""
# zsh completes only in its line editor, so this stands in for the function that would show the choices.
ZSH = """
file=$1; shift; words=("$@"); CURRENT=$#; PREFIX=$words[-1]
_describe() { print -rl -- ${${(P)2}%%:*} }; complete() { source $file }; complete
"""


def options_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


class Help(Case):
    def output(self, *command):
        env = self.env | {"PATH": f"{BUILD}:{self.env['PATH']}"}
        return subprocess.run(command, env=env, cwd=self.scratch, capture_output=True, text=True, check=True).stdout

    def grammar(self, program):
        """Each command, and "" for none, with the options that its --help lists."""
        section = re.search(r"^Commands.*\n((?:  .*\n)+)", self.output(program, "--help"), re.M)[1]
        commands = ["", *re.findall(r"^  ([a-z]+(?:[ -][a-z]+)?)  ", section, re.M)]
        self.assertGreater(len(commands), 8)
        helps = {command: self.output(program, *command.split(), "--help") for command in commands}
        return {command: set(re.findall(r"^  (--[a-z-]+)", text, re.M)) for command, text in helps.items()}

    def test_manual(self):
        grammar = self.grammar("racebook")
        manual = (ROOT / "docs/commands.md").read_text()
        del grammar[""]
        self.assertEqual(re.findall(r"^\| `racebook ([a-z]+)", manual, re.M), list(grammar))
        documented = {command: set() for command in grammar}
        for options, commands in re.findall(r"^\| (`--.*?) \| (.*?) \|", manual, re.M):
            for command in set(grammar) - {"symbolize"} if commands == "all" else commands.split(", "):
                documented[command] |= options_in(options)
        self.assertEqual(documented, {command: options - {"--help"} for command, options in grammar.items()})

    def test_man_pages(self):
        for program in ("racebook", "racebook-server"):
            with self.subTest(program):
                grammar = self.grammar(program)
                self.output(ROOT / "packaging/man/fill", program, ROOT / f"packaging/man/{program}.1.in", "page")
                page = (self.scratch / "page").read_text().replace("\\-", "-").replace("\\&", "")
                commands, options = re.search(r"\.SH COMMANDS(.*)\.SH OPTIONS(.*)\.SH EXIT", page, re.S).groups()
                commands = re.findall(r'^\.TP\n\.BI? "?([a-z]+(?:[ -][a-z]+)?)', commands, re.M)
                options = re.findall(r"^\.TP\n\.BI? (\S+)", options, re.M)
                self.assertEqual(["", *commands], list(grammar))
                self.assertEqual(set(options), {"--help"}.union(*grammar.values()))

    def complete(self, shell, *words):
        if shell == "bash":
            text = self.output("bash", "-c", BASH, "bash", COMPLETIONS / f"{words[0]}.bash", *words)
        elif shell == "zsh":
            text = self.output("zsh", "-fc", ZSH, "zsh", COMPLETIONS / "_racebook", *words)
        else:
            script = "source $argv[1]; complete -C $argv[2]"
            text = self.output("fish", "--no-config", "-c", script, COMPLETIONS / f"{words[0]}.fish", " ".join(words))
        return {line.split("\t")[0] for line in text.splitlines()}

    def test_completions(self):
        for program, command in (("racebook", "run"), ("racebook-server", "token create")):
            grammar = self.grammar(program)
            for shell in ("bash", "zsh", "fish"):
                with self.subTest(program=program, shell=shell):
                    self.assertEqual(self.complete(shell, program, ""), {name.split()[0] for name in grammar if name})
                    self.assertEqual(self.complete(shell, program, *command.split(), "--"), grammar[command])

    def test_wrong_usage(self):
        shop = self.checkout()
        for arguments, message in [
            (["frobnicate"], "unknown command frobnicate"),
            (["upload"], "an argument is missing"),
            (["upload", "--nope", "a.log"], "unknown option --nope"),
            (["accept", "--base", "main"], "unknown option --base"),
            (["upload", "-x", "a.log"], "unknown option -x"),
            (["upload", "a.log", "--suite"], "--suite needs a value"),
            (["upload", "--allow-empty=no", "a.log"], "--allow-empty takes no value"),
            (["upload", "--branch", "a\nb", "a.log"], "--branch: it holds a control character"),
            (["run"], "the command to run is missing"),
            (["show", "1", "2"], "unexpected argument 2"),
            (["list", "--server", "example.invalid"], "must start with http"),
            (["ignore", "1"], "--reason"),
            (["ignore", "--reason", "x"], "either races or"),
            (["accept", "--prune"], "needs a baseline file"),
            (["web", "--port", "70000"], "--port takes a number"),
        ]:
            with self.subTest(arguments):
                done = shop.racebook(*arguments, "--json", expect=2)
                self.assertIn(message, done.stderr)
                self.assertIn(message, json.loads(done.stdout)["error"]["message"])
        self.assertFalse((shop.root / ".racebook").exists())

    def test_version(self):
        self.assertRegex(self.output("racebook", "--version"), r"^racebook \d+\.\d+\.\d+\n$")
