"""The readers of shell and sed, judged by the real programs on texts of our own."""

import contextlib
import random
import subprocess

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Undecidable
from ansible_collections.nodeready.k8s.plugins.plugin_utils._user_data.parts import LATER
from ansible_collections.nodeready.k8s.plugins.plugin_utils._user_data.sed import substitute
from ansible_collections.nodeready.k8s.plugins.plugin_utils._user_data.shell import parse_script


def test_words_are_split_as_sh_splits_them():
    generator = random.Random(1)
    pieces = [
        "a",
        "é",
        " ",
        "\t",
        "'b c;'",
        '"d \\" \\x \\\\"',
        "\\ ",
        "\\;",
        "''",
        "x#",
        "'$y'",
        '"\\$z"',
        "\\\n",
        "=",
        "'\n'",
    ]
    scripts = ["printf '<%s>' 0 " + "".join(generator.choices(pieces, k=8)) for _ in range(300)]
    printed = subprocess.run(
        ["sh"], input="\nprintf @\n".join(scripts) + "\n", capture_output=True, encoding="utf-8"
    ).stdout
    for script, expected in zip(scripts, printed.split("@"), strict=True):
        (command,) = parse_script(script)
        assert "".join(f"<{word}>" for word in command.words[2:]) == expected, script


@pytest.mark.parametrize(
    ("script", "certain", "doubtful"),
    [
        ("a; b && c || d\ne", "abce", "d"),
        ("if a; then b; else c; fi; d", "d", "abc"),
        ("for x in 1 2; do a; done\nb", "b", "a"),
        ("f() {\n a\n}\nb", "b", "a"),
        ("function f {\n a\n}\nb", "b", "a"),
        ("function f() { a; }; b", "b", "a"),
        ("{ a; b; }; (c; d); e", "abcde", ""),
        ("a || { b; c; }; d", "ad", "bc"),
        ("a || (b; c); d", "ad", "bc"),
        ("case $x in y) a;; *) b;; esac; c", "c", "ab"),
        ("a <<E\nb\nE\nc", "ac", ""),
        ("a ||\n b\nc", "ac", "b"),
    ],
)
def test_a_command_is_certain_only_outside_branches(script, certain, doubtful):
    commands = parse_script(script)
    assert "".join(each.words[0] for each in commands if each.certain) == certain
    assert "".join(each.words[0] for each in commands if not each.certain) == doubtful


def test_heredocs_redirections_and_lines():
    first, second = parse_script("\ncat <<-E 2>&1 >>/f\n\t$x \\$y\n\tE\ncat >/g <<'E' 2>/h\n$x\nE\n")
    assert (first.line, first.outputs, first.stdin) == (2, [("/f", True)], f"{LATER} $y\n")
    assert (second.line, second.outputs, second.stdin) == (5, [("/g", False)], "$x\n")


def test_any_text_is_read_or_refused():
    generator = random.Random(2)
    for _ in range(3000):
        with contextlib.suppress(Undecidable):
            commands = parse_script("".join(generator.choices([*"a '\"`$(){}[<>|&;#\\\n*", "if ", "fi", "<<"], k=12)))
            assert all(command.words or command.outputs or command.substitutions for command in commands)


def test_substitutions_agree_with_sed():
    generator, compared = random.Random(4), 0
    text = 'a = b\n  aab.b=a\nOPTIONS="a/b"\n\nb+(a)\n'
    for _ in range(250):
        pattern = "".join(generator.choices(["a", "b", ".", "*", "^", "$", r"\.", r"\s", "=", r"\/", "+", "("], k=3))
        script = f"s/{pattern}/{generator.choice(['', 'X', '<&>', chr(92) + '&'])}/{generator.choice(['', 'g'])}"
        extended = generator.random() < 0.3
        with contextlib.suppress(Undecidable):
            ours = substitute(script, text, extended=extended)
            real = subprocess.run(["sed", *["-E"] * extended, script], input=text, capture_output=True, text=True)
            assert ours == real.stdout, script
            compared += 1
    assert compared > 80
