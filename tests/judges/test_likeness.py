import pytest

from reconcile_tui.judges.likeness import Wordings, is_rewording

REWORDED = [
    ("Deploy from main after tests.", "**deploy** from main, after the tests"),
    ("Deploy from main after tests.", "After the tests pass, deploy from main."),
    ("Retry a failed payment up to 5 times.", "Failed payments should be retried at most five times."),
    ("Never edit the config directory.", "Do not modify the configuration folder."),
    ("Warn players 5 minutes before a restart.", "Players get a warning 5 minutes before restarts."),
    ("部署前先运行测试", "部署前先运行测试。"),
]
DIFFERENT = [
    ("Deploy from main after tests.", "Deploy from release after tests."),
    ("Deploy from main after tests.", "Never deploy from main after tests."),
    ("Deploy from main after tests.", "Deploy from main before tests."),
    ("Deploy from main after tests.", "Deploy from main after tests unless it is Friday."),
    ("Deploy from main.", "We used to deploy from main until the outage in the spring."),
    ("Retry a failed payment up to 5 times.", "Retry a failed payment up to 2 times."),
    ("Wait 5 minutes between the deploy steps.", "Wait 5 seconds between the deploy steps."),
    ("Install packages with npm, not yarn.", "Install packages with yarn, not npm."),
    ("Copy the dump from staging to production.", "Copy the dump from production to staging."),
    ("The flag overrides the config.", "The config overrides the flag."),
    ("Run the whole suite with `pytest`.", "Run the whole suite with `pytest --slow`."),
]


@pytest.mark.parametrize(("one", "other"), REWORDED)
def test_a_rewording_is_recognised(one, other):
    assert is_rewording(one, other) and is_rewording(other, one)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_correction_is_not_a_rewording(one, other):
    assert not is_rewording(one, other) and not is_rewording(other, one)


def test_a_rewording_is_found_among_many_near_misses():
    texts = [f"Restart worker {number} after the nightly import." for number in range(2000)]
    assert list(Wordings(texts).like("After the nightly import, restart worker 1234")) == [1234]
