"""Text that went into a model's Φ is never called held out, whatever has happened to its ancestors."""


def test_seen_documents_follow_the_training_corpora(embedded, planted):
    api, documents = embedded.api, planted.documents(120)
    first, second, other = (planted.upload(api, documents[n::3]) for n in range(3))
    parent = api.train(first, topics=4, passes=2)
    continued = api.train(second, continue_from=parent, passes=2)
    merge = {"edits": [{"op": "merge", "topics": [0, 1]}], "corpus_id": other}
    merged = api.finish(api.json(f"/v1/models/{continued}/edits", merge))
    api.delete(f"/v1/models/{parent}").raise_for_status()

    def seen(model_id, corpus_id):
        asked = {"corpus_id": corpus_id, "measures": [{"name": "perplexity"}]}
        evaluation = api.finish(api.json(f"/v1/models/{model_id}/evaluations", asked))
        return api.json(f"/v1/evaluations/{evaluation}")["results"][0]["seen_documents"]

    assert seen(continued, first) == 40
    assert [seen(merged, corpus) for corpus in (first, second, other)] == [40, 40, 0]
