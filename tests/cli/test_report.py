import csv
import io
import re
from html.parser import HTMLParser

import pytest
from support import AWKWARD, toml


def study(user, run, **sweep):
    user.write("study.toml", toml(run=run, sweep=sweep))
    user.run("jobkit", "run", "study.toml", status=None)


def rows(user, *arguments):
    return user.json("jobkit", "report", *arguments)["rows"]


@pytest.mark.parametrize("printed, numbers", [
    ('noise\n{"a": 1, "text": "x", "in": {"b": 2.5}}\nnoise {braces}', {"a": 1, "in.b": 2.5}),
    ('0: result {"a": 18446744073709551615}', {"a": 18446744073709551615}),
    ('{\r\n  "a": 1e3,\r\n  "s": "} \\" {"\r\n}', {"a": 1000}),
    ('{"a": 1}\n{"a": 2, "b": NaN}\n{"a": 3', {"a": 2}),
    ('{"cut": "short\n{"state": 4}', {"printed.state": 4}),
])
def test_numbers_printed_as_json_become_columns(user, printed, numbers):
    user.run("jobkit", "run", "--", "echo", printed)
    [row] = rows(user)
    assert {key: row[key] for key in list(row)[4:-2]} == numbers


def test_speedup_is_against_the_smallest_shape_that_succeeded_with_the_same_values(user):
    study(user, '[[ {cpus}{work} != 18 ]]; echo "{\\"seconds\\": $(({work} * 10 / {cpus} + 2)), \\"wait_ms\\": {cpus}}"',
          work=[4, 8], cpus=[1, 2, 8])
    assert [(row["speedup"], row["efficiency"]) for row in rows(user)] == [
        (1, 1), (None, None), (1.91, 0.95), (1, 1), (6, 0.75), (3.5, 0.88)]
    assert rows(user, "--measure", "wait_ms")[2]["speedup"] == 0.5
    assert user.finding("jobkit", "report", "--measure", "secnds", status=2)["fix"] == "did you mean `seconds`?"
    user.run("jobkit", "report", "-o", "page.html")
    page = (user.cwd / "page.html").read_text()
    assert re.findall("<figcaption>(.*?)<", page) == ["Run time by cpus", "Speed-up by cpus", "Efficiency by cpus", "Run time by work"]
    assert page.count('<g class="ideal">') == 2 and not re.search("nan|inf|src=|href=|<script", page)


def test_values_stay_text_in_csv_and_on_the_page(user):
    formulas = ["=cmd()", "+A1", "@x", "-n"]
    values = [*AWKWARD, *formulas, "-1.5", "<script>x</script>", "&lt;"]
    study(user, ["true"], v=values)
    user.run("jobkit", "report", "-o", "table.csv")
    table = list(csv.DictReader(io.StringIO((user.cwd / "table.csv").read_bytes().decode(), newline="")))
    assert [row["v"] for row in table] == ["'" * (value in formulas) + value for value in values]

    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(user.run("jobkit", "report", "--html").stdout)
    assert "script" not in tags and {"<script>x</script>", "&lt;", "é☃"} <= set(texts)
    assert len(user.run("jobkit", "report").stdout.splitlines()) == len(values) + 1
