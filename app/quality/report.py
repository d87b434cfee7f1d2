"""A model's quality report."""

from fastapi import APIRouter

from app.quality.report_schemas import Quality
from app.serving.served import Name
from store.database import reading
from store.evaluations import REPORT, name_documents
from store.folders import Folder
from store.models import find_model
from store.problems import Problem
from store.products import find, ready
from store.tables.corpora import CorpusRow

router = APIRouter()


@router.get("/v1/models/{id}/quality")
def get_quality(id: Name) -> Quality:
    """Get the standard measures of a model and of each topic, and in plain words which topics to fix."""
    with reading() as session:
        model = ready(find_model(session, id))
        if model.corpus_id is None:
            remedy = f"Measure it on a corpus with POST /v1/models/{model.id}/evaluations."
            raise Problem(404, f"An imported model has no quality report. {remedy}")
        corpus = find(session, CorpusRow, model.corpus_id)
    return Quality(model_id=model.id, **name_documents(Folder(model.folder).read_json(REPORT), corpus))
