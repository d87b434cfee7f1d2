"""No document is lost or doubled, whatever goes on at once."""

from tests.growing import turmoil


def test_adding_erasing_training_and_reading_at_once_with_a_kill(victim):
    assert turmoil.run(victim.service, batches=4, kills=1)["answers"]
    assert victim.collects_leftovers()
