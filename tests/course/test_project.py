"""The project's reference against scikit-learn, on the digits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from reference import project
from tests.engine.harness import REPOSITORY

WORDS = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])


@pytest.fixture(scope="module")
def digits():
    return project.tidy(pd.read_csv(REPOSITORY / "assignments/data/digits.csv", index_col="image"))


def test_the_tidy_table_is_the_original_less_twelve_images(digits):
    original, rows = load_digits(), digits.index - 1
    assert len(digits) == len(original.data) - 12
    assert (digits.drop(columns="digit").to_numpy() == original.data[rows]).all()
    assert (digits["digit"].to_numpy(str) == WORDS[original.target[rows]]).all()


def test_the_held_out_error_is_a_pipelines(digits):
    X, labels = digits.drop(columns="digit").to_numpy(float), digits["digit"].to_numpy(str)
    folds = project.stratified_folds(digits["digit"], 3, np.random.default_rng(0)).to_numpy()
    pipeline = make_pipeline(PCA(12, svd_solver="full"), RidgeClassifier(alpha=1e-9))
    predicted = cross_val_predict(pipeline, X, labels, cv=PredefinedSplit(folds))
    error = project.held_out_error(lambda *sets: project.kl_features(12, *sets), X, labels, folds)
    assert error == np.mean(predicted != labels)
