#!/bin/sh
# Usage: check_compiler.sh MIN_GCC_VERSION MIN_CLANG_VERSION COMPILER...
# Fails with one message unless the command COMPILER is GCC or Clang of at least that major version.
set -eu
min_gcc_version=$1 min_clang_version=$2
shift 2

# Clang also defines __GNUC__. Under GCC, the name __clang_major__ stays unexpanded.
macros=$(echo '__GNUC__ __clang_major__' | "$@" -E -P -x c - 2>/dev/null | tail -n 1)
case $macros in
[0-9]*' __clang_major__') name=GCC version=${macros% *} min_version=$min_gcc_version ;;
[0-9]*' '[0-9]*) name=Clang version=${macros#* } min_version=$min_clang_version ;;
*) name= ;;
esac

if [ -z "$name" ]; then
    cause="CC=$* does not run as GCC or Clang"
elif [ "$version" -lt "$min_version" ]; then
    cause="CC=$* is $name $version"
else
    exit 0
fi
echo "WideMargin requires GCC $min_gcc_version or later (or Clang $min_clang_version), but $cause." \
    "Name a newer compiler with make CC=..., or try this one with make ALLOW_OLD_COMPILER=1." >&2
exit 1
