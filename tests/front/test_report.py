"""The report in a browser."""

BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        for (const word of texts.currentNode.data.matchAll(/[\\p{L}\\d]+/gu)) {
            const range = new Range();
            range.setStart(texts.currentNode, word.index);
            range.setEnd(texts.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def test_on_a_phone_no_word_breaks_and_nothing_juts_out(page, keyed):
    words = [
        ["confidentiality", "administration", "responsiveness"],
        ["telecommunications", "infrastructure"],
    ]
    documents = [
        {
            "text": " ".join(words[n % 2] * (1 + n % 3)),
            "meta": {"stars": 1 + n % 2 * 2 + n % 3, "shop": words[n % 2][0]},
        }
        for n in range(60)
    ]
    model_id = keyed.api.train(keyed.api.upload(documents), topics=2, encoder="none")
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(keyed.api.get(f"/v1/models/{model_id}/exports/report").text)
    assert page.locator("table").count() == 3
    assert page.evaluate(BROKEN_WORDS) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
