#!/usr/bin/env bash
# usage: consume.sh WAY [BUILD]
# Gets Mopa as a user would, outside the checkout, and multiplies matrices with it.
set -euo pipefail
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
build=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -R "$root/examples" "$root/tests/install/consumer" .
cp "$root/tests/libraries/eigenvalues.c" consumer
prefix=$work/prefix product="58 64 139 154"

multiplies() { expect "$product" "mopa: sgemm m=2 n=2 k=3" -- "$@"; }

# For tests/libraries/eigenvalues.c with SOLVE. Accelerate's own routines do not call Mopa's.
solves_on_mopa() {
    expect "largest 40, info 0" "solved 20, info 0" "mopa: dgesv " -- "$@"
    on_macos || expect "mopa: dpotrf " -- "$@"
}

# Sets $lib to the folder under $prefix that has the libraries.
locate() {
    lib=$(dirname "$(dirname "$(find "$prefix" -name mopa.pc)")")
    export PKG_CONFIG_PATH=$lib/pkgconfig
}

# The tree is moved, to show that nothing in it names its place.
install_tree() {
    cmake --install "$build" --prefix "$work/first"
    mv "$work/first" "$prefix"
    locate
}

by_pkg_config() {
    # shellcheck disable=SC2046
    cc examples/multiply.c $(pkg-config --cflags --libs mopa) -o multiply
    # Linux's loader must be told of a prefix that ldconfig does not know. dyld ignores this variable.
    multiplies env LD_LIBRARY_PATH="$lib" ./multiply
    expect "Mopa $(pkg-config --modversion mopa)" -- env LD_LIBRARY_PATH="$lib" ./multiply
    expect "Mopa $(pkg-config --modversion mopa)" -- "$prefix/bin/mopa-info"
}

by_cmake() {
    rm -rf out
    cmake -S consumer -B out -G Ninja -DPROGRAM="$work/examples/multiply.c" "$@"
    cmake --build out
    multiplies out/multiply
}

test_pkg_config() {
    install_tree
    by_pkg_config
    [[ ! -e $prefix/include/cblas.h && ! -e $lib/libblas.so.3 ]] || die "the system's BLAS is shadowed"
    # shellcheck disable=SC2046
    echo '#include <cblas.h>' | cc -E $(pkg-config --cflags mopa) - | grep "$prefix.*cblas.h" >/dev/null
    on_macos && return
    # shellcheck disable=SC2046
    cc -static examples/multiply.c $(pkg-config --static --cflags --libs mopa) -o static
    multiplies ./static
}

test_find_package() {
    install_tree
    cmake -S examples -B examples/out -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build examples/out
    multiplies examples/out/multiply_c
    expect "$product" "mopa: dgemm" -- examples/out/multiply_fortran
    expect "600 600" "mopa: sgemm m=64 n=32 k=100" -- examples/out/multiply_eigen
    by_cmake -DBY=static -DCMAKE_PREFIX_PATH="$prefix"
}

test_find_blas() {
    install_tree
    local options=(-DBY=FindBLAS -DHEADERS="$prefix/include")
    by_cmake "${options[@]}" -DBLA_VENDOR=Generic -DCMAKE_LIBRARY_PATH="$lib/mopa"
    solves_on_mopa out/solve
    by_cmake "${options[@]}" -DBLA_PREFER_PKGCONFIG=ON -DBLA_PKGCONFIG_BLAS=mopa -DBLA_PKGCONFIG_LAPACK=mopa-lapack
    solves_on_mopa out/solve
    on_macos && return
    # Installed, a program has no run path, and gets the system's liblapack.
    cmake --install out --prefix installed
    solves_on_mopa env LD_LIBRARY_PATH="$lib" installed/bin/solve
}

test_accelerate() {
    install_tree
    # shellcheck disable=SC2046
    cc "$root/tests/libraries/f2c.c" $(pkg-config --cflags --libs mopa-accelerate) -o f2c
    local results="32 32.5 7 7 7 5 5 -5+10i 11-2i -5+10i 11-2i"
    expect "$results" -- env LD_LIBRARY_PATH="$lib" ./f2c
    cmake -S consumer -B out -G Ninja -DBY=accelerate -DPROGRAM="$root/tests/libraries/f2c.c" -DCMAKE_PREFIX_PATH="$prefix"
    cmake --build out
    expect "$results" -- out/multiply
    on_macos && return
    ! nm -D f2c | grep -w sdot_ || die "other libraries would be bound to f2c's sdot_"
}

test_numpy() {
    export PYTHONPATH=$cache/python
    /usr/bin/python3 -c 'from threadpoolctl import register' || exit 77
    install_tree
    expect "mopa threads: 1 mean: 2400.0" "mopa threads: 2 mean: 2400.0" " threads=1" " threads=2" -- \
        env MOPA_SME_UNITS=2 LD_LIBRARY_PATH="$lib/mopa" PYTHONPATH="$PYTHONPATH:$lib/mopa/python" \
        /usr/bin/python3 examples/multiply.py
}

test_tarball() {
    cpack --config "$build/CPackConfig.cmake" -G TGZ
    mkdir "$prefix"
    tar -xf mopa-*.tar.gz -C "$prefix" --strip-components=1
    locate
    by_pkg_config
}

# dpkg and update-alternatives work on a root of their own, which starts with the reference BLAS.
test_deb() {
    cpack --config "$build/CPackConfig.cmake" -G DEB
    local system=$work/system triplet name
    triplet=$(cc -print-multiarch)
    name=libblas.so.3-$triplet
    local dpkg=(dpkg --root="$system" --log=/dev/null --force-not-root --force-script-chrootless --force-depends)
    local alternatives=(update-alternatives --root "$system")
    PATH=$PATH:/usr/sbin:/sbin
    mkdir -p "$system"/{var/lib/dpkg,var/log,"usr/lib/$triplet"}
    touch "$system/reference"
    "${alternatives[@]}" --install "/usr/lib/$triplet/libblas.so.3" "$name" /reference 10

    "${dpkg[@]}" --install mopa_*.deb
    expect "Value: /reference" "/mopa/libblas.so.3" -- "${alternatives[@]}" --query "$name"
    prefix=$system/usr
    locate
    by_pkg_config
    expect "Value: ${lib#"$system"}/mopa/liblapack.so.3" -- "${alternatives[@]}" --query "liblapack.so.3-$triplet"
    [[ -e $prefix/lib/python3/dist-packages/mopa_threadpoolctl.py ]] || die "Python would not find the module"
    "${alternatives[@]}" --set "$name" "${lib#"$system"}/mopa/libblas.so.3"
    "${dpkg[@]}" --remove mopa
    expect "Value: /reference" -- "${alternatives[@]}" --query "$name"
    [[ -z $(find "$prefix" -name '*mopa*' -o -name 'liblapack*') ]] || die "the package left files behind"
}

test_lapack() {
    install_tree
    # shellcheck disable=SC2046
    cc consumer/eigenvalues.c -DSOLVE $(pkg-config --cflags --libs mopa-lapack) -o solve
    solves_on_mopa ./solve
    on_macos && return
    # shellcheck disable=SC2046
    cc consumer/eigenvalues.c $(pkg-config --cflags --libs mopa-lapack) -o eigenvalues
    expect "largest 40, info 0" "mopa: dpotrf " -- ./eigenvalues
}

test_without_lapack() {
    expect "building no liblapack.so.3" "Build files have been written" -- \
        cmake -S "$root" -B out -G Ninja -DMOPA_REFERENCE_LAPACK=OFF
}

# The repository lacks the tests and benchmarks, so the build cannot be using them. FetchContent
# itself calls add_subdirectory.
test_fetch_content() {
    mkdir repository
    cp -R "$root"/{CMakeLists.txt,cmake,include,integrations,src} repository
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false commit -qm Mopa
    by_cmake -DBY=FetchContent -DURL="file://$work/repository" -DMOPA_OMIT_BACKENDS="avx2;avx512;neon"
}

"test_$1"
