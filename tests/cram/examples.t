The examples in the README and the manual work, and print what they show.

  $ . "$TESTDIR/setup.sh"
  $ "$PYTHON" "$ROOT/tests/examples.py" "$ROOT/README.md" "$ROOT"/docs/*.md

An example that fails, or prints something else, is caught.

  $ page() { printf '```%s\n%b\n```\n' "$2" "$3" >"$1"; }
  $ page right.md console '$ for word in one two; do\necho "$word  three"\ndone\n...\ntwo th...'
  $ page failing.md sh 'true\nfalse\ntrue'
  $ page stale.md console '$ seq 2\n2\n1'
  $ page not-run.md bash 'false'
  $ "$PYTHON" "$ROOT/tests/examples.py" right.md failing.md stale.md not-run.md
  failing.md: `false` ended with status 1:
  stale.md: `seq 2` did not print `1`:
  1
  2
  [1]
