import random

import pytest
from ansible_collections.nodeready.k8s.plugins.module_utils._core.errors import Undecidable, Unreadable
from ansible_collections.nodeready.k8s.plugins.module_utils._fs.disk import DiskFiles
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.launch import find_launch
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.service import resolve_service
from ansible_collections.nodeready.k8s.plugins.module_utils._systemd.units import Units

from tests.support.trees import write_tree

ETC, LIB = "/etc/systemd/system", "/usr/lib/systemd/system"


def service_of(root, files, name="a-b.service", **options):
    disk = DiskFiles(str(write_tree(root, files)))
    return resolve_service(Units(disk).get(name), disk, **options)


def arguments(root, lines, env="", **options):
    service = service_of(root, {f"{LIB}/a-b.service": "[Service]\n" + lines, "/env": env}, **options)
    return [word.text for word in service.argv[1:]]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ('Environment="X=a b"\nExecStart=/p $X ${X} -$X $$X', ["a", "b", "a b", "-$X", "$X"]),
        ("ExecStart=/p $UNSET ${UNSET}", [""]),
        ("ExecStart=/p a\\\n# skipped\n  b", ["a", "b"]),
        ("ExecStart=/p a \\ \nb", ["a", "\\"]),
        ("ExecStart=/p 'a \"b' c\\sd \\x41 \\q \\;", ['a "b', "c d", "A", "\\q", ";"]),
        ("ExecStart=/p %n %p %j 100%% %t", ["a-b.service", "a-b", "b", "100%", "/run"]),
        ("Environment=X=1\nExecStart=:/p $X", ["$X"]),
        ("ExecStart=-@/p name a", ["a"]),
        ("Environment=X=1\nEnvironment=\nExecStart=/p $X", []),
        ("Environment=X=a b Y=2\nExecStart=/p $X $Y", ["a", "2"]),
        ("Environment=X=1\nUnsetEnvironment=X\nExecStart=/p $X", []),
        ("ExecStart=/old\r\nExecStart=\r\n\tExecStart = /p \\\r\n é\r\n", ["é"]),
    ],
)
def test_command_lines(tmp_path, lines, expected):
    assert arguments(tmp_path, lines) == expected


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ("X=\n", [""]),
        ("X = a b  \n", ["a b"]),
        ('X="a\\"b\\n"c "d"\n', ['a"b\\nc "d"']),
        ("X='a\nb'\r\n", ["a\nb"]),
        ("X=a\\\nb # kept", ["ab # kept"]),
        ("export X=1\n", ["unit"]),
        ("\ufeffX=1\n", ["unit"]),
        ("X=$HOME\n", ["$HOME"]),
    ],
)
def test_an_environment_file_beats_a_later_environment_line(tmp_path, env, expected):
    assert arguments(tmp_path, "EnvironmentFile=/env\nEnvironment=X=unit\nExecStart=/p ${X}", env) == expected


def test_a_comment_continues_only_before_systemd_254(tmp_path):
    lines, env = "EnvironmentFile=/env\nExecStart=/p $X", "# old \\\nX=1\n"
    assert arguments(tmp_path, lines, env, comments_continue=True) == []
    assert arguments(tmp_path, lines, env) == ["1"]


def test_dropins_apply_by_name_and_the_strongest_directory_hides_the_rest(tmp_path):
    def sets(text):
        return f"[Service]\nEnvironment={text}\n"

    service = service_of(
        tmp_path,
        {
            f"{LIB}/a-b.service": "[Service]\nExecStart=/p $A $B $C $D $E $F\n",
            f"{LIB}/a-b.service.d/10.conf": sets("A=vendor B=hidden"),
            f"{ETC}/a-b.service.d/10.conf": sets("A=admin"),
            f"{ETC}/a-.service.d/20.conf": sets("C=prefix"),
            f"{ETC}/service.d/30.conf": sets("D=type"),
            f"{ETC}/other.service": {"link": f"{LIB}/a-b.service"},
            f"{ETC}/other.service.d/40.conf": sets("E=alias"),
            f"{LIB}/a-b.service.d/50.conf": sets("F=masked"),
            f"{ETC}/a-b.service.d/50.conf": {"link": "/dev/null"},
            f"{ETC}/a-b.service.d/60.conf.bak": sets("A=never"),
        },
    )
    assert [word.text for word in service.argv[1:]] == ["admin", "prefix", "type", "alias"]
    assert str(service.argv[1].origin) == f"{ETC}/a-b.service.d/10.conf:2"


@pytest.mark.parametrize("mask", ["", {"link": "/dev/null"}])
def test_masks(tmp_path, mask):
    files = {f"{LIB}/a-b.service": "[Service]\nExecStart=/p\n", f"{ETC}/a-b.service": mask}
    assert service_of(tmp_path, files).unit.state == "masked"


@pytest.mark.parametrize(
    "command",
    ["/usr/bin/env -i A=1 /opt/k --v=2", "/bin/nice -n 5 k --v=2", "/bin/sh -c 'exec /opt/k $$ARGS'"],
)
def test_wrappers(tmp_path, command):
    service = service_of(tmp_path, {f"{LIB}/a-b.service": f"[Service]\nEnvironment=ARGS=--v=2\nExecStart={command}"})
    assert [word.text for word in find_launch(service, "k").arguments] == ["--v=2"]


@pytest.mark.parametrize("command", ["/opt/start.sh", "/bin/sh -c '. /env; k $$ARGS'"])
def test_a_script_is_not_guessed_at(tmp_path, command):
    with pytest.raises(Undecidable):
        find_launch(service_of(tmp_path, {f"{LIB}/a-b.service": f"[Service]\nExecStart={command}"}), "k")


@pytest.mark.parametrize("word", ["$X ", "${X}"])
def test_a_command_that_multiplies_a_variable_is_refused(tmp_path, word):
    with pytest.raises(Unreadable, match="expands to more than"):
        arguments(tmp_path, "EnvironmentFile=/env\nExecStart=/p " + word * 5000, "X=" + "a" * 5000)


def test_fuzzed_files_never_crash_and_each_character_knows_its_place(tmp_path):
    pieces = [
        "[Service]\n",
        "ExecStart=",
        "Environment=",
        "EnvironmentFile=-/env\n",
        "/p ",
        "X=",
        "$X",
        "${X}",
        "%",
        "n",
    ]
    pieces += [*"\"'\\;#[]=- \t\n\r\0aZ\ufeff", "\\x", "\\u12", "\udcff", "\\\n"]
    traced = 0
    for seed in range(1500):
        rng = random.Random(seed)
        texts = {
            path: start + "".join(rng.choices(pieces, k=rng.randrange(30)))
            for path, start in (
                (f"{LIB}/a-b.service", "[Service]\nEnvironmentFile=-/env\nExecStart=/p $X "),
                ("/env", "X="),
            )
        }
        service = service_of(tmp_path, {path: text.encode("utf-8", "surrogateescape") for path, text in texts.items()})
        for word in service.argv:
            assert len(word.text) == len(word.spots), seed
            for character, spot in zip(word.text, word.spots):
                if character == "Z":
                    assert "Z" in texts[spot.path][spot.start : spot.end], seed
                    traced += 1
    assert traced > 50
