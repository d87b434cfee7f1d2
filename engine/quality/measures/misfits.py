"""Documents that fit no topic."""

import numpy as np

from engine.quality.scores import Scores
from engine.quality.study import Study
from engine.tagging.fit import NO_TOPIC

LISTED = 100


def misfits(study: Study) -> Scores:
    """Each topic's documents, and those that have none. Only a document with a θ is judged."""
    (fit, topics, judged), lengths = study.every_document
    unfit = np.flatnonzero(judged & (topics == NO_TOPIC))
    summary = {
        "total": len(fit),
        "without_known_words": np.count_nonzero(lengths == 0),
        "judged": np.count_nonzero(judged),
        "fit_no_topic": len(unfit),
        "worst": unfit[np.argsort(fit[unfit], kind="stable")[:LISTED]].tolist(),
    }
    sizes = np.bincount(topics[topics != NO_TOPIC], minlength=len(study.lexicon.p_t))
    by_document = {
        "fit": np.where(judged, fit, np.nan),
        "fits_no_topic": np.where(judged, topics == NO_TOPIC, np.array(None)),
    }
    return Scores({"documents": summary}, {"documents": sizes}, by_document)
