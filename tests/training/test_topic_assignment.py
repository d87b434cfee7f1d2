import pytest

from engine.errors import InputError
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.regularizers.building import assign_topics
from engine.training.run import prepare

SEEDS = {"name": "seed_words", "words": [["cat"], ["loan"]]}


def keep(*topics, **options):
    return {"name": "keep", "model_id": "earlier", "source_topics": topics, **options}


def assigned(count, *regularizers):
    options = TrainingOptions.model_validate({"regularizers": regularizers})
    return [each.topics for each in assign_topics(options.regularizers, count)]


def test_kept_topics_keep_their_indexes_where_those_exist_and_are_free():
    assert assigned(14, keep(*range(7, 20))) == [[*range(7, 14), *range(6)]]
    assert assigned(4, keep(0, 2), SEEDS | {"topics": [0, 1]}) == [[3, 2], [0, 1]]


def test_two_regularizers_cannot_own_one_topic():
    with pytest.raises(InputError, match="Both keep and seed_words name topic 1"):
        assigned(4, keep(0, topics=[1]), SEEDS | {"topics": [0, 1]})


def test_a_tiny_corpus_gets_room_for_kept_and_seeded_topics(pets_and_finance):
    texts = [each["text"] for each in pets_and_finance]
    first = prepare(texts, TrainingOptions.model_validate({"passes": 1}), {})
    earlier = {"earlier": first.model(*first.passes())}
    options = TrainingOptions.model_validate({"regularizers": [keep(0, 1), SEEDS]})
    assert [each.topics for each in prepare(texts, options, earlier).options.regularizers] == [[0, 1], [2, 3]]


def test_the_size_is_checked_before_the_regularizers_are_built():
    def refuse(size):
        raise MemoryError(size.words, size.topics)

    options = TrainingOptions.model_validate({"topics": 3, "regularizers": [keep(0)]})
    with pytest.raises(MemoryError, match="2, 3"):
        prepare(["cat loan"], options, {}, host=Host(check_size=refuse))
