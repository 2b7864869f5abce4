#!/bin/sh
# Usage: deb.sh STAGE VERSION MAINTAINER OUTPUT_FOLDER
# Packs the installation under STAGE/root as a Debian package.
set -eu
umask 022
stage=$1 version=$2 maintainer=$3 output=$4
root=$stage/root
docs=$root/usr/share/doc/widemargin

mkdir -p "$root/DEBIAN" "$docs"
cp -R README.md CHANGELOG.md docs examples "$docs"
chmod -R u=rwX,go=rX "$docs"
install -m 644 LICENSE "$docs/copyright"
gzip -9n "$root"/usr/share/man/man?/*
strip "$root"/usr/bin/*
strip --strip-unneeded "$root"/usr/lib/lib*.so.*

# For ldconfig, and for packages that link with the libraries.
echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
for library in "$root"/usr/lib/lib*.so.*; do
    name=${library##*/}
    echo "${name%.so.*} ${name##*.} widemargin (>= $version)"
done >"$root/DEBIAN/shlibs"

# The CUDA module does not count, since everything starts without it. OpenBLAS is loaded at run
# time, and so is named by hand.
# dpkg-shlibdeps wants a debian/control beside it.
mkdir -p "$stage/debian"
: >"$stage/debian/control"
libraries=$(cd "$stage" && dpkg-shlibdeps -O --warnings=0 -xwidemargin root/usr/bin/* \
    root/usr/lib/lib*.so.*)

cat >"$root/DEBIAN/control" <<END
Package: widemargin
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, libopenblas0-openmp | libopenblas0, openmpi-bin
Recommends: bzip2, xz-utils, zstd
Suggests: libopenmpi-dev, pkg-config
Section: science
Priority: optional
Description: distributed trainer for kernel support vector machines
 WideMargin trains exact kernel SVMs across CPU threads, MPI ranks and GPUs.
 It takes the flags and file formats of LIBSVM and PSVM. The package has the
 tools, and the C library with its headers.
END
dpkg-deb --root-owner-group --build "$root" "$output"
