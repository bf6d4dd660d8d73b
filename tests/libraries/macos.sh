#!/usr/bin/env bash
# usage: macos.sh BUILD
# Reads what the `macos` preset built, since nothing here can run it: programs linked as the docs say
# must find libmopa, and take every routine from it under Accelerate's new names too.
# liblapack.3.dylib is built over a stand-in for the SDK's description of Accelerate.
set -euo pipefail
# shellcheck source=scripts/lib/tools.sh
source "$(dirname "$0")/../../scripts/lib/tools.sh"
need pkg-config liblapack-dev
export LC_ALL=C
build=$(realpath "$1") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# describe FILE INSTALL-NAME SYMBOL...: writes a library's stub, as the SDK has them.
describe() {
    mkdir -p "$(dirname "$1")"
    cat >"$1" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '$2'
exports:
  - targets: [ arm64-macos ]
    symbols: [ $(printf "'%s', " "${@:3}") _sdot_, _slamch_ ]
...
END
}

mapfile -t routines < <(nm -D --defined-only /usr/lib/*/lapack/liblapack.so.3 | sed -n 's/.* T \([a-z].*\)_$/\1/p')
symbols=()
for name in "${routines[@]}"; do
    [[ $name =~ ^(lsame|second|dsecnd)$ ]] || symbols+=("_$name\$NEWLAPACK"{,\$ILP64})
done
framework=$build/stand-in/Accelerate.framework
veclib=Versions/A/Frameworks/vecLib.framework/Versions/A
describe "$framework/Accelerate.tbd" /System/Library/Frameworks/Accelerate.framework/Versions/A/Accelerate "${symbols[@]}"
describe "$framework/$veclib/libLAPACK.tbd" "/System/Library/Frameworks/Accelerate.framework/$veclib/libLAPACK.dylib" "${symbols[@]}"
cmake "$build" -DMOPA_ACCELERATE="$framework" >/dev/null
cmake --build "$build" >/dev/null

cmake --install "$build" --prefix "$work/first" >/dev/null
cd "$work"
mv first prefix
export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig

# shellcheck disable=SC2046
link() { "$root/cmake/toolchains/zig-cc" "$1" $(pkg-config --cflags --libs "${2:-mopa}") "${@:3}" -o program; }

# As dyld does: each LC_RPATH in turn stands for the @rpath in the library's name.
finds_mopa() {
    local name folder
    name=$(llvm-otool-19 -L "$1" | grep -m1 -o '@rpath/libmopa[^ ]*') || die "$1 does not load libmopa"
    for folder in $(llvm-otool-19 -l "$1" | awk '$1 == "path" { print $2 }'); do
        [[ $folder != @loader_path ]] || folder=$(dirname "$1")
        [[ ! -e $folder/${name#@rpath/} ]] || return 0
    done
    die "$1 would not find $name"
}

[[ $(pkg-config --libs mopa) == *-rpath* ]] || die "mopa.pc gives no rpath" # zig would add its own
link "$root/examples/multiply.c"
finds_mopa program

for library in prefix/lib/libmopa.{dylib,a}; do
    names=$(llvm-nm-19 -g -U -j "$library" | sort -u)
    # shellcheck disable=SC2016
    absent=$(grep -v xerbla <<<"$names" |
        sed -En 's/^(_cblas_[a-z0-9_]+)64_$/\1$NEWLAPACK$ILP64/p; s/^(_[isdcz][a-z0-9_]+)_64_$/\1$NEWLAPACK$ILP64/p
            s/^(_cblas_[a-z0-9_]+)$/\1$NEWLAPACK/p; s/^(_[isdcz][a-z0-9_]+)_$/\1$NEWLAPACK/p' |
        sort | comm -23 - <(echo "$names"))
    [[ -z $absent ]] || die "$library lacks $absent"
done

for name in cblas_sgemm dgemm sdot zdotc dgetrf cungqr; do
    echo "void routine(void) __asm__(\"_$name\$NEWLAPACK\"); int main(void) { routine(); }" >new.c
    link new.c
    llvm-nm-19 -m program | grep -F "_$name\$NEWLAPACK (from libmopa)"
done
llvm-objdump-19 -d --disassemble-symbols="_dgetrf\$NEWLAPACK" prefix/lib/libmopa.dylib | grep -E '\bb\b.*<_dgetrf_>'

for name in libblas.3.dylib libcblas.3.dylib; do
    [[ prefix/lib/mopa/$name -ef prefix/lib/libmopa.dylib ]] || die "$name is not libmopa"
done
[[ -z $(find prefix -iname libblas.dylib -o -iname liblapack.dylib) ]] || die "Accelerate's own files are shadowed"

# Callers of the old names get f2c's functions, and not libmopa's or Accelerate's.
link "$root/tests/libraries/f2c.c" mopa-accelerate -F"$framework/.." -framework Accelerate
llvm-nm-19 -m program | grep -E '\(__TEXT,__text\).* _sdot_$'
llvm-nm-19 -m program | grep -F "_cblas_sdot (from libmopa)"

lapack=prefix/lib/mopa/liblapack.3.dylib
finds_mopa $lapack
[[ $(llvm-otool-19 -D $lapack) == *$'\n'@rpath/liblapack.3.dylib ]] || die "conda's programs ask for another name"
llvm-nm-19 -g -U -j prefix/lib/libmopa.dylib | sort >ours
absent=$(printf '_%s_\n' "${routines[@]}" | sort | comm -23 - <(llvm-nm-19 -g -U -j $lapack | sort))
[[ -z $absent ]] || die "$lapack lacks $absent"

# Every jump leads to its own routine: Mopa's if there is one, and otherwise Accelerate's.
llvm-objdump-19 --macho -d --no-show-raw-insn --no-leading-addr $lapack |
    awk '/:$/ { name = $1 } $1 == "b" && /NEWLAPACK/ { sub(/_:$/, "$NEWLAPACK", name); print name == $NF ? "right" : name }' |
    sort | uniq -c >jumps
[[ $(<jumps) =~ ^\ *[0-9]{4}\ right$ ]] || die "wrong jumps: $(<jumps)"
llvm-nm-19 -m -u $lapack | sed -n 's/.* \(_.*NEWLAPACK\) (from Accelerate)$/\1/p' | sort >theirs
grep -F "_dgeev\$NEWLAPACK" theirs
[[ -z $(comm -12 ours theirs) ]] || die "$lapack takes from Accelerate: $(comm -12 ours theirs)"
! llvm-nm-19 -m -u $lapack | grep -F '(from Accelerate)' | grep -v 'weak external .*NEWLAPACK ' ||
    die "$lapack needs those"

link "$root/tests/libraries/eigenvalues.c" mopa-lapack -DSOLVE
finds_mopa program
llvm-nm-19 -m program | grep -F "_dgesv_ (from libmopa)"
llvm-nm-19 -m program | grep -F "_dsygv_ (from liblapack"

cmake --install "$build" --component python --prefix site >/dev/null
[[ $(cd site/mopa && echo lib*) == "libmopa-switch.dylib libmopa.0.dylib" ]] || die "the Python package lacks a library"
