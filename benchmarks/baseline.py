"""The yardstick for ordinary jobs: a linear SVM on the TF-IDF of the whole text."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.svm import LinearSVC


def tfidf_pipeline(*, characters: bool = True) -> Pipeline:
    """Words and bigrams, with or without character 2- to 5-grams."""
    views = [TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)]
    views += [TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)] * characters
    return make_pipeline(make_union(*views), LinearSVC(C=0.5, class_weight="balanced", random_state=0))
