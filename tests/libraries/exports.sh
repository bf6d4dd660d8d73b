#!/usr/bin/env bash
# usage: exports.sh SHARED STATIC
# Both libraries define what the headers declare, its Fortran names, the ways in for the switch and
# ggml's plug-in, and nothing else; the shared libmopa64 has only the wide names. The shared one
# needs only the C library, and nothing there that ends a program or prints to stdout.
set -euo pipefail
# shellcheck source=scripts/lib/tools.sh
source "$(dirname "$0")/../../scripts/lib/tools.sh"
export LC_ALL=C
shared=$1 static=$2 widths=(-UMOPA_ILP64 -DMOPA_ILP64) suffix='(64_)?'
[[ $shared != */libmopa64.* ]] || widths=(-DMOPA_ILP64) suffix=64_

# symbols TABLE FILE defined|undefined
symbols() {
    readelf -W "$1" "$2" | awk -v want="$3" '$5 ~ /^(GLOBAL|WEAK)$/ {
        sub(/ *\[[^]]*\]/, ""); sub(/@.*/, "", $8)
        if (($7 == "UND") == (want == "undefined")) print $8 }' | sort -u
}

none() { [[ -z $2 ]] || die "$1: $2"; }

exported=$(symbols --dyn-syms "$shared" defined | grep -vxE '_init|_fini')
declared=$(for width in "${widths[@]}"; do cc -E -P "$width" -I"$root/include" "$root"/include/{mopa.h,mopa/lapack.h}; done |
    grep -oE "\b((cblas|mopa)_[a-z0-9_]+|[sdcz][a-z0-9]+_$suffix) *\(" | tr -d ' (' | sort -u)
fortran="([isdcz][a-z0-9]+(_batch(_strided)?)?|lsame|xerbla(_array)?)_"

none "declared but not exported" "$(comm -13 <(echo "$exported") <(echo "$declared"))"
none "exported but not public" "$(comm -23 <(echo "$exported") <(echo "$declared") |
    grep -vxE "($fortran|RowMajorStrg|CBLAS_CallFromC|mopa_private_(set_host|work_as_team|block_kernels|memory_limit))$suffix" || true)"
none "in one library only" "$(comm -3 <(echo "$exported") <(symbols --syms "$static" defined | grep -E "$suffix\$"))"
# Another library in the process could answer such a call, perhaps with other integers.
none "called by its exported name" "$(readelf -Wr "$shared" | awk '{ print $5 }' | sort -u |
    comm -12 - <(echo "$exported") | grep -vE 'xerbla|RowMajorStrg' || true)"
none "needed" "$(readelf -d "$shared" | grep NEEDED | grep -vE '\[(lib(c|m|pthread)\.so|ld-)' || true)"
none "imported" "$(symbols --dyn-syms "$shared" undefined |
    grep -xE '_?exit|abort|__assert_fail|(__)?v?printf(_chk)?|puts|putchar|stdout' || true)"
