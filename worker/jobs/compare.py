"""The comparison job: which of several topic counts does best, and how much the seed matters."""

import numpy as np

from engine.editing.sameness import stability
from engine.means import defined_mean
from engine.model.matching import seed_distances
from engine.tagging.stored_tags import StoredRuns
from engine.training.start import judged_texts
from store.files import REPORT, RESULTS
from store.folders import Folder
from store.products import unusable
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.models import ComparisonRow, ModelRow
from worker.job import Job
from worker.loading import load_model

JUDGED_RUNS = 30
FIGURES = ("perplexity", "npmi", "diversity", "flagged_topics")
BEST = {"perplexity": min, "npmi": max, "diversity": max, "stability": max}


def compare(job: Job) -> None:
    """Compare the models that were trained; one that failed or was cancelled is left out."""
    rows = [job.load(ModelRow, id) for id in job.load(ComparisonRow).model_ids]
    trained = [row for row in rows if row.status == "succeeded"]
    if not trained:
        raise unusable(rows[0].job)
    ordered = job.load(CorpusRow, trained[0].corpus_id).ordered
    counts, results = sorted({row.options["topics"] for row in trained}), []
    for done, count in enumerate(counts):
        job.report("comparing", done, len(counts))
        alike = [row for row in trained if row.options["topics"] == count]
        results.append({"topics": count} | _group(alike, ordered))
    best = {}
    for name, choose in BEST.items():
        values = {result["topics"]: result[name] for result in results if not np.isnan(result[name])}
        best[name] = choose(values, key=values.__getitem__, default=None)
    job.folder.write_json(RESULTS, {"results": results, "best": best})
    with job.publishing():
        pass


def _group(rows: list[ModelRow], ordered: bool) -> Json:
    """The figures of each model of one topic count, and their means."""
    trained = [load_model(row) for row in rows]
    corpus = StoredRuns(Folder(rows[0].folder).read_arrays).spread(JUDGED_RUNS).shuffled_unless(ordered)
    returned = stability(trained, judged_texts(corpus, trained[0].vocabulary))
    models = []
    for row, by_topic in zip(rows, returned, strict=True):
        report = Folder(row.folder).read_json(REPORT)
        figures = {"stability": by_topic.mean(), "topic_stability": by_topic.tolist()}
        models.append({"model_id": row.id, "seed": row.options["seed"]} | figures)
        models[-1] |= {name: report[name] for name in FIGURES}
    means = {
        name: defined_mean(np.array([model[name] for model in models], float))
        for name in (*FIGURES, "stability")
    }
    return means | {"seed_distance": defined_mean(seed_distances(trained)), "models": models}
