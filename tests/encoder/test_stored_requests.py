"""Upgrading works out which encoder was asked for, where 0.2.0 stored only the one that a model got."""

from importlib import import_module

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

NONE, NAMED = "The request asked for none.", "The request named it."
OUTAGE = "The encoder all-MiniLM-L6-v2 could not be read from the model hub (ConnectError)."
CONTINUED, IMPORTED = "A continued model reads text as before.", "The model file says so."
WARNING = f"The model was trained on words alone, which gives weaker topics on short texts. {OUTAGE}"

# For each model: its parent, its encoder's name and reason, its warnings, and what the user had asked for.
MODELS = {
    "fell back": (None, "none", OUTAGE, [WARNING], "auto"),
    "replaced that": ("fell back", "none", NONE, [], "auto"),
    "continued that": ("replaced that", "none", CONTINUED, [], "auto"),
    "words": (None, "none", NONE, [], "none"),
    "continued words": ("words", "none", CONTINUED, [], "none"),
    "short texts": (None, "MiniLM", "The texts are short, and it knows their language.", [], "auto"),
    "replaced short texts": ("short texts", "MiniLM", NAMED, [], "auto"),
    "changed to words": ("short texts", "none", NONE, [], "none"),
    "named": ("words", "e5", NAMED, [], "e5"),
    "imported": (None, "none", IMPORTED, [], "none"),
    "imported after falling back": (None, "none", IMPORTED, [WARNING], "auto"),
    "of 0.1.0": (None, None, None, [], "auto"),
}


def test_the_first_model_of_a_line_tells_what_was_asked_for():
    columns = [sa.Column(name, sa.Text) for name in ("id", "parent_id")]
    models = sa.Table(
        "models", sa.MetaData(), *columns, sa.Column("encoder", sa.JSON), sa.Column("warnings", sa.JSON)
    )
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as link:
        models.create(link)
        for id, (parent, name, reason, warnings, _) in MODELS.items():
            link.execute(
                models.insert().values((id, parent, name and {"name": name, "reason": reason}, warnings))
            )
        with Operations.context(MigrationContext.configure(link)):
            import_module("migrations.versions.0008_requested_encoder").upgrade()
        found = dict(link.execute(sa.text("SELECT id, requested_encoder FROM models")).all())
    assert found == {id: requested for id, (*_, requested) in MODELS.items()}
