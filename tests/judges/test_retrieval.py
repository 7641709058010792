from reconcile_tui.judges.retrieval import Index, terms


def test_terms_are_stems_without_stop_words():
    assert terms("Deploying the builds from `release_branch`") == ["deploy", "build", "releas", "branch"]


def test_camel_case_gives_the_whole_and_its_parts():
    assert terms("ToolManager") == ["toolmanag", "tool", "manag"]


def test_unspaced_scripts_are_searchable():
    index = Index(["テストを実行する", "本番にデプロイする"])
    assert [place for place, _ in index.search("デプロイ", 5)] == [1]


def test_a_rare_word_outranks_a_common_one():
    index = Index(["run the tests", "run the linter", "run the build", "linter settings live elsewhere"])
    assert [place for place, _ in index.search("run linters", 2)] == [1, 3]


def test_ties_go_to_the_earlier_text():
    assert [place for place, _ in Index(["tag it", "other", "tag it"]).search("tag", 5)] == [0, 2]


def test_nothing_to_find():
    assert Index([]).search("tag", 5) == []
    assert Index(["", "the"]).search("the tag", 5) == []
