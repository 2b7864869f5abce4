"""scikit-learn's check_estimator, check by check."""

import pytest
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from widemargin import SVC, SVCCV, SVR, SVRCV, NuSVC, NuSVR, OneClassSVM

ESTIMATORS = [
    SVC(),
    NuSVC(),
    SVR(),
    NuSVR(),
    OneClassSVM(),
    SVCCV(Cs=[1, 10], gammas=[0.1, 1], cv=3),
    SVRCV(Cs=[1, 10], gammas=[0.1], epsilons=[0.1], cv=3),
]
VARIANTS = [SVC(kernel="precomputed"), SVR(kernel="precomputed"), SVC(probability=True)]


def failures_shared_with_sklearn(estimator):
    reason = 'the weights do not enter gamma="scale", and a solution is exact only to tol'
    failures = {
        "check_sample_weight_equivalence_on_dense_data": reason,
        "check_sample_weight_equivalence_on_sparse_data": reason,
    }
    if isinstance(estimator, NuSVC):
        failures["check_class_weight_classifiers"] = "nu-SVC has no C for class weights to multiply"
    return failures


@parametrize_with_checks(ESTIMATORS + VARIANTS, expected_failed_checks=failures_shared_with_sklearn)
def test_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_column_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
