"""The last step of training a model that replaces another."""

from engine.model import TopicModel
from engine.serving.succession import Succession
from store.database import reading
from store.labels import given_labels
from store.tables.models import ModelRow
from worker.job import Job
from worker.models import load_model


def succession(job: Job, model: TopicModel) -> Succession:
    """How the model takes over from the one that the job names; with none named, it stays as it is."""
    if job.payload["replaces"] is None:
        return Succession(list(range(len(model.em.topic_counts))))
    earlier = job.load(ModelRow, job.payload["replaces"])
    with reading() as session:
        labels = given_labels(session, earlier.id)
    return Succession.of(model, load_model(earlier), labels)
