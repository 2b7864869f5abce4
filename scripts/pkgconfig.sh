#!/bin/sh
# Usage: pkgconfig.sh NAME VERSION PREFIX
# Prints the pkg-config file of widemargin or of widemargin-mpi.
set -eu
name=$1 version=$2 prefix=$3

cat <<END
prefix=$(printf '%s\n' "$prefix" | sed 's/[ #\\"'\'']/\\&/g')
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: $name
Version: $version
END

if [ "$name" = widemargin-mpi ]; then
    cat <<END
Description: WideMargin across MPI ranks; compile with mpicc
Requires: widemargin = $version
Libs: -L\${libdir} -l$name
END
else
    # A program then finds the library in any prefix, with no ldconfig and no LD_LIBRARY_PATH.
    run_path=" -Wl,-rpath,\${libdir}"
    [ "$prefix" != /usr ] || run_path=
    cat <<END
Description: Kernel support vector machines, with LIBSVM's formulations and results
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path -l$name
END
fi
