The Python package passes its own tests, and scikit-learn's tests of its SVMs.

  $ . "$TESTDIR/setup.sh"
  $ cd "$ROOT"
  $ export PYTHONPATH="$WIDEMARGIN_BUILD/python"

The interpreter was not built with AddressSanitizer, whose runtime must then be loaded first. It
also needs C++'s, for SciPy's exceptions.

  $ sanitizer=$(ldd "$PYTHONPATH/widemargin/_core.abi3.so" | awk '/libasan/ { print $3 }')
  $ package_python() {
  >   LD_PRELOAD="${sanitizer:+$sanitizer libstdc++.so.6}" LSAN_OPTIONS=detect_leaks=0 \
  >     "$WIDEMARGIN_PYTHON" "$@" </dev/null >"$TMPDIR/python.log" 2>&1 || cat "$TMPDIR/python.log"
  >   tail -n 1 "$TMPDIR/python.log"
  > }

  $ package_python -m pytest -q --tb=short
  \d+ passed, \d+ skipped, \d+ xfailed.* (re)
  $ package_python python/tests/sklearn_suite.py
  scikit-learn 1.*: * of * cases pass, and * (glob)
