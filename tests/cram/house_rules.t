The check of layers, circles and tags that make lint runs, on a small tree.

  $ . "$TESTDIR/setup.sh"
  $ check() { "$PYTHON" "$ROOT/scripts/house_rules.py"; }
  $ includes() { mkdir -p "$(dirname "src/$1")"; printf '#include "%s"\n' "${@:2}" > "src/$1"; }
  $ includes core/a.h stdio.h; includes core/a.c core/a.h; includes core/b.h core/a.h
  $ includes solver/s.h core/b.h; includes api/h.h solver/s.h; includes report/r.c core/a.h
  $ echo 'struct one { struct two *p; }; /* struct one { */' >> src/core/a.h
  $ check

  $ includes core/a.c core/a.h core/b.h
  $ includes io/up.c solver/s.h; includes cli/main.c api/h.h; includes report/r.c mpi.h
  $ includes attic/old.c core/a.h
  $ echo 'enum one { ONE };' >> src/solver/s.h
  $ check
  src/attic/old.c: attic/ has no place among the layers
  src/cli/main.c: cli/ may not reach solver, as it does by src/api/h.h
  src/io/up.c: io/ may not include src/solver/s.h
  src/report/r.c: report/ may not reach MPI, as it does by mpi.h
  a circle of includes: src/core/a -> src/core/b -> src/core/a
  the tag one is defined in src/core/a.h and src/solver/s.h
  [1]
