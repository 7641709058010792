import pytest

from reconcile_tui.judges.sameness import same_wording


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Run the tests before a commit.", "always run *tests* before commits"),
        ("Don’t deploy on Fridays!", "**Never** deploy on Friday."),
        ("Note: the cache is cold.", "The  cache\nis cold"),
        ("本番には直接デプロイしない。", "本番には直接デプロイしない"),
        ("🎉", "🎉"),
    ],
)
def test_the_same(one, other):
    assert same_wording(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Retry 3 times.", "Retry 5 times."),
        ("Deploy on Fridays.", "Never deploy on Fridays."),
        ("Lint before you test.", "Test before you lint."),
        ("Use http here.", "Use https here."),
        ("Keep it < 5 MB.", "Keep it > 5 MB."),
        ("✅ Push to main", "❌ Push to main"),
        ("Write it in C.", "Write it in C++."),
        ("Use `git branch -d` here.", "Use `git branch -D` here."),
        ("Query the `user` table.", "Query the `users` table."),
        ("Follow plan A.", "Follow plan."),
        ("🎉", "🔥"),
    ],
)
def test_not_the_same(one, other):
    assert not same_wording(one, other)
