"""What a notebook and a terminal show."""

import io
import sys
from xml.etree import ElementTree

from contopic_client import display, progress

MARKUP = "<img src=x onerror=\"alert(1)\"> & $5 'or' $6"


def parsed(shown):
    return ElementTree.fromstring(shown._repr_html_())


def test_users_text_stays_text_in_the_topic_table_and_in_coloured_text(client, model, topic_of, tmp_path):
    copy = client.import_model(model.export("model", tmp_path / "copy.contopic"))
    copy.rename_topic(topic_of("wifi"), MARKUP)
    text = f"😀 slow wifi {MARKUP}\nand fresh coffee"
    table, coloured = parsed(copy), parsed(copy.highlight(text))
    copy.delete()
    assert MARKUP in [cell.text for cell in table.iter("b")]
    assert len(table.findall(".//tbody/tr")) == 6
    for index in coloured.iter("sub"):
        index.text = ""
    assert "".join(coloured[0].itertext()) == text
    hints = {span.text: span.get("title") for span in coloured[0].iter("span")}
    assert hints["wifi"].startswith(f"{topic_of('wifi')}: {MARKUP} (p = ")
    for output in (table, coloured):
        assert output.find(".//img") is None
        assert "mathjax_ignore" in output.get("class")


def test_a_finding_stands_in_its_topics_row(model):
    topics = model.live_topics(words=3)
    table = display.topic_table(MARKUP, [MARKUP], topics, [{"topic": topics[2]["index"], "message": MARKUP}])
    rows = ElementTree.fromstring(table).findall(".//tbody/tr")
    assert [place for place, row in enumerate(rows) if MARKUP in "".join(row.itertext())] == [2]
    assert "<img" not in table


def test_coloured_text_in_a_terminal_names_topics_and_says_when_there_is_none(model, topic_of):
    lines = repr(model.highlight(["wifi \x1b[2Jsignal", "zzz"])).splitlines()
    assert lines[0] == f"wifi[{topic_of('wifi')}]  [2Jsignal"
    assert model.labels[topic_of("wifi")] in lines[1]
    assert "fits no topic" in lines[-1]


def test_the_progress_bar_shows_in_a_terminal_only_and_leaves_no_trace(client, monkeypatch):
    monkeypatch.setattr(progress, "REDRAW_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    client.upload(["cat dog"])
    assert screen.getvalue() == ""
    screen.isatty = lambda: True
    client.upload(["cat dog"])
    *lines, last, _ = screen.getvalue().split("\r")
    assert any(line.startswith("█" * 20) and "uploading" in line for line in lines)
    assert last.isspace()
