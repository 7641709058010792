import pytest

from reconcile_tui.documents.globs import anywhere, escape, matches


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/**/*.{ts,tsx}", "src/A.TSX", True),
        ("src/**/*.{ts,tsx}", "src/a/b/c.ts", True),
        ("src/*.ts", "src/a/b.ts", False),
        ("src/**", "src", True),
        ("src/**", "source/a", False),
        (escape("a[1]{b,c}*"), "a[1]{b,c}*", True),
        (anywhere("drafts/"), "notes/drafts/a.md", True),
        (anywhere("/drafts"), "notes/drafts/a.md", False),
        ("**/" * 50 + "*a" * 50 + "b", "a/" * 50 + "a" * 200, False),
        ("{a,b}" * 50, "c", False),
    ],
)
def test_matches(pattern, path, expected):
    assert matches(pattern, path) is expected
