"""Adding, erasing, following and alerts, from Python."""

import pandas as pd
import pytest
from contopic_client import ContopicWarning

from tests.growing.conftest import OPTIONS, tickets


def frame(numbers):
    return pd.DataFrame(
        {"key": each["id"], "text": each["text"], **each["meta"]} for each in tickets(numbers)
    )


def test_a_frame_with_ids_is_added_once_and_followed(client):
    model = client.train(frame(range(60)), id_column="key", **OPTIONS)
    *_, (_, cursor) = model.pages_since()
    assert model.corpus.add(frame(range(55, 70)))["added"] == 10
    assert model.corpus.add(frame(range(65, 72)).set_index("key"))["unchanged"] == 5
    assert model.corpus.erase("t60")["erased"] == 1
    assert model.corpus.erase(meta={"author": "author-0"})["erased"] == 11
    [(news, _)] = model.pages_since(cursor)
    expected = [f"t{number}" for number in range(61, 72) if number % 7]
    assert [each["id"] for each in news] == expected == list(model.documents().index[-9:])
    assert list(model.alerts().columns[:3]) == ["topic", "field", "direction"]


@pytest.mark.filterwarnings("ignore:There is no column")
@pytest.mark.parametrize(
    "first", [frame(range(3)), [each["text"] for each in tickets(range(3))]], ids=["frame", "list"]
)
def test_places_in_a_frame_or_a_list_never_replace_documents(client, first):
    corpus = client.upload(first)
    with pytest.warns(ContopicWarning, match="no ids"):
        assert corpus.add(frame(range(3, 6))[["text", "date"]])["added"] == 3
    assert corpus.add(pd.Series(["a cat"], index=["named"]))["added"] == 1
    assert corpus.add(["a dog", "a loan"])["documents"] == 9
