"""Runs the installed scikit-learn's own SVM tests with widemargin's classes in place of its five.

A test counts if it makes one of those classes. The run fails if a counted test fails for a reason
that docs/python.md does not give, or if fewer than nine in ten cases pass.
"""

import functools
import importlib.util
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest
import sklearn
import sklearn.svm

import widemargin

ESTIMATORS = ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")
MODULES = ("sklearn.svm.tests.test_svm", "sklearn.svm.tests.test_sparse")
MANUAL = Path(__file__).resolve().parents[2] / "docs" / "python.md"
LEAST_SHARE = 0.9


class Tally:
    """A pytest plugin that records the outcomes of the tests which use the estimators."""

    def __init__(self):
        self.used = False
        self.outcomes = defaultdict(list)

    def watch(self, estimator):
        for name in ("__init__", "fit"):
            setattr(estimator, name, self.noting(getattr(estimator, name)))

    def noting(self, method):
        @functools.wraps(method)
        def noted(*arguments, **keywords):
            self.used = True
            return method(*arguments, **keywords)

        return noted

    def pytest_runtest_setup(self):
        self.used = False

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and self.used and not report.skipped:
            self.outcomes[report.nodeid.partition("[")[0]].append(report)


def main():
    tally = Tally()
    for name in ESTIMATORS:
        tally.watch(getattr(widemargin, name))
        setattr(sklearn.svm, name, getattr(widemargin, name))
    files = [importlib.util.find_spec(module).origin for module in MODULES]
    options = ["-p", "no:cacheprovider", "-p", "no:terminal", "-c", "/dev/null"]
    pytest.main([*files, *options, "--rootdir", str(Path(files[0]).parent)], plugins=[tally])

    documented = set(re.findall(r"`(test_\w+)`", MANUAL.read_text()))
    cases = [report.passed for reports in tally.outcomes.values() for report in reports]
    functions = [all(report.passed for report in reports) for reports in tally.outcomes.values()]
    unexplained = 0
    for test, reports in tally.outcomes.items():
        failures = [report for report in reports if not report.passed]
        if failures and test.rpartition("::")[2] in documented:
            print(f"differs as documented: {test}, in {len(failures)} of {len(reports)} cases")
        elif failures:
            unexplained += 1
            print(f"FAILED {failures[0].nodeid}, and {len(failures) - 1} more cases of it")
            print(failures[0].longrepr.reprcrash)
    print(
        f"scikit-learn {sklearn.__version__}: {sum(cases)} of {len(cases)} cases pass, "
        f"and {sum(functions)} of {len(functions)} functions pass whole"
    )
    return 0 if sum(cases) >= LEAST_SHARE * len(cases) > 0 and not unexplained else 1


if __name__ == "__main__":
    sys.exit(main())
