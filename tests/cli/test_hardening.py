"""Files as Windows and web pages leave them, odd surroundings, and the stated limits."""
import os
import subprocess

import pytest
from support import toml

JOB = 'run = ["./a", "--size", "1"]\ntime = "1h 30m"\nqueue = "gpu"\ndirectives.slurm = ["--exclusive"]\n'
SITE = 'extends = "slurm"\n[limits]\ntime = "48 h"\n[gpu]\ndirectives = ["--exclusive"]\n'
SCRIPT = '#!/bin/bash\n#SBATCH --time=5 --job-name="a b"\nset -e\necho --size\n'
READERS = {"job.toml": (JOB, ["script", "--site", "slurm", "job.toml"]),
           "site.toml": (SITE, ["script", "--site", "site.toml", "--gpus", "1", "--", "a"]),
           "job.sh": (SCRIPT, ["script", "--site", "slurm", "job.sh"])}


@pytest.mark.parametrize("name", READERS)
def test_line_ends_and_a_byte_order_mark_make_no_difference(user, name):
    text, command = READERS[name]
    user.write(name, text)
    clean = user.run("jobkit", *command).stdout
    user.write(name, "\ufeff" + text.replace("\n", "\r\n"))
    assert user.run("jobkit", *command).stdout == clean


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("spoil, words", [
    (lambda text: text.encode("utf-16"), ["UTF-16"]),
    (lambda text: text.replace('"', "“", 1).replace('"', "”", 1), ["curly", "straight"]),
    (lambda text: text.replace("--", "–", 1), ["dash"]),
    (lambda text: text.replace(" ", "\u00a0", 1), ["non-breaking"]),
    (lambda text: "\u00a0".join(text.rsplit(" ", 1)), ["non-breaking"]),
    (lambda text: text.replace("h 30", "h\u00a030").replace("48 h", "48\u00a0h").replace("5 --", "5\u00a0--"), ["non-breaking"]),
])
def test_what_was_pasted_is_named(user, name, spoil, words):
    text, command = READERS[name]
    user.write(name, spoil(text))
    said = user.run("jobkit", *command, status=None).stderr
    assert any(word in said for word in [*words, "dash, quote or space that is not ASCII"]), said


def test_a_pasted_dash_on_the_command_line_is_named(user):
    assert "long dash" in user.finding("jobkit", "run", "–t", "1h", "--", "true", status=2)["fix"]


COMMANDS = [["init", "mpi"], ["script", "--", "true"], ["check", "--", "true"], ["build", "--source", "."],
            ["convert", "a.sh", "--to", "torque"], ["submit", "--", "true"], ["run", "--", "seq", "99999"], ["shell"], ["status"],
            ["logs"], ["wait"], ["cancel", "1"], ["explain"], ["retry"], ["report"], ["bundle"], ["site", "list"], ["site", "show"],
            ["site", "probe"], ["--help"]]


@pytest.mark.parametrize("surroundings", ["closed pipe", "full output", "no HOME", "read-only HOME", "empty PATH", "no directory"])
def test_every_command_ends_cleanly(user, surroundings):
    user.write("a.sh", "#!/bin/bash\n#SBATCH -t 5\ntrue\n")
    changes = {"no HOME": {"HOME": None}, "read-only HOME": {"HOME": "/proc"}, "empty PATH": {"PATH": ""}}.get(surroundings, {})
    reader, writer = os.pipe()
    os.close(reader)
    out = writer if surroundings == "closed pipe" else open("/dev/full" if surroundings == "full output" else "/dev/null", "w")
    vanish = ["/bin/bash", "-c", 'mkdir gone; cd gone; /bin/rmdir ../gone; exec "$@"', "bash"] if surroundings == "no directory" else []
    for argv in [[user.bin / "env-check"], *([user.bin / "jobkit", *command] for command in COMMANDS)]:
        done = subprocess.run([*vanish, *argv], cwd=user.cwd, env=user.environment({"TMPDIR": user.home, **changes}), timeout=60,
                              stdin=subprocess.DEVNULL, stdout=out, stderr=subprocess.PIPE, text=True)
        # Like any Unix tool, it may die quietly of SIGPIPE.
        assert done.returncode in (0, 1, 2, 127, -13 if surroundings == "closed pipe" else 0), (argv, done.stderr)
        assert done.returncode in (0, -13) or done.stderr or argv[-1] == user.bin / "env-check" or argv[1] in ("check", "explain"), argv


@pytest.mark.parametrize("home", [None, "/proc"])
def test_a_job_is_followed_without_a_home_to_write_in(user, home):
    user.env.update(HOME=home, TMPDIR=str(user.home))
    job = user.submit("--run", "echo hello; exit 3")
    user.run("jobkit", "wait", job, status=3)
    assert user.run("jobkit", "logs").stdout == "hello\n"


def capped(user, *arguments, status):
    return user.run("bash", "-c", 'ulimit -d 400000 -t 10; exec jobkit "$@"', "bash", *arguments, status=status)


@pytest.mark.parametrize("name, words", [("huge.toml", "1 MiB"), ("huge.sh", "16 MiB")])
def test_a_file_past_its_limit_is_refused_unread(user, name, words):
    user.run("truncate", "-s", "100G", name)
    assert words in capped(user, "script", name, status=2).stderr


@pytest.mark.parametrize("text", ["a." * 400_000 + "a = 1", "a = " + "[" * 400_000, "\ufef5", "a = 1979-05-27 x"], ids=range(4))
def test_a_file_that_breaks_the_toml_library_is_refused(user, text):
    user.write("odd.toml", text)
    assert "toml-syntax" in capped(user, "script", "odd.toml", status=1).stderr


@pytest.mark.parametrize("sweep", [{name: list(range(100)) for name in "abcdefghijkl"}, {"a": list(range(1001)), "b": list(range(100))},
                                   {"cpus": list(range(1, 102))}])
def test_a_sweep_past_its_limits_is_refused(user, sweep):
    user.write("s.toml", toml(run=["true"], sweep=sweep))
    assert "more than 100000 points or 100 shapes" in capped(user, "submit", "s.toml", status=1).stderr


def test_the_largest_sweep_is_submitted_and_tracked_within_the_caps(user):
    user.write("s.toml", toml(run=["echo", "{a}"], sweep={"a": list(range(100_000))}))
    user.command("sbatch", "echo >>calls; wc -l <calls")
    user.command("scontrol", "echo MaxArraySize = 10000")
    user.command("squeue", "")
    user.command("sacct", "exit 1")
    user.env["JOBKIT_SITE"] = "slurm"
    assert "100000 points in 10 parts" in capped(user, "submit", "s.toml", status=0).stderr
    assert "100000 unknown" in capped(user, "status", status=0).stdout
    assert len(capped(user, "report", "--csv", status=0).stdout.splitlines()) == 100_001
