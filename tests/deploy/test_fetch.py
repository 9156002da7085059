"""`whyword fetch` against a local server. The makers' own is never contacted."""

from collections import Counter

import pytest

from whyword import read_table
from whyword.io import cebab


@pytest.fixture
def fetch(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("WHYWORD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(cebab, "URL", None)
    return lambda url, *options: cli("fetch", "cebab", "--url", url, "--out", tmp_path / "reviews.csv", *options)


def test_it_downloads_once_gives_credit_and_writes_a_table_to_train_on(fetch, local_site, shared, tmp_path):
    with local_site(lambda _: (200, {}, (shared / "cebab" / cebab.ARCHIVE).read_bytes())) as (url, asked):
        status, _, said = fetch(url)
        assert (status, "Abraham et al." in said, "CC BY 4.0" in said) == (0, True, True)
        train = read_table(tmp_path / "reviews.csv", group="group")
        assert Counter(train.labels) == {"negative": 3326, "positive": 3083}

        assert fetch(url, "--split", "test", "--aspect", "food")[0] == 0
        assert not set(read_table(tmp_path / "reviews.csv", group="group").groups) & set(train.groups)
        assert len(asked) == 1

        (tmp_path / "cache" / cebab.ARCHIVE).write_bytes(b"damaged")
        assert (fetch(url, "--split", "dev")[0], len(asked)) == (0, 2)


@pytest.mark.parametrize(("status", "message"), [(200, "checksum"), (404, "Could not download")])
def test_a_wrong_answer_leaves_nothing(fetch, local_site, tmp_path, status, message):
    with local_site(lambda _: (status, {}, b"<html>Sign in</html>")) as (url, _):
        code, _, said = fetch(url)
    assert (code, message in said) == (2, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_wrong_option_is_refused_before_any_download(fetch, local_site):
    with local_site(lambda _: (404, {}, b"")) as (url, asked):
        status, _, said = fetch(url, "--aspect", "wine")
    assert (status, "service, food" in said, asked) == (2, True, [])
