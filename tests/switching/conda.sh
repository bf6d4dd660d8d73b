#!/usr/bin/env bash
# usage: conda.sh BUILD TEST
# shellcheck source=tests/switching/installed.sh
source "$(dirname "$0")/installed.sh"
environment=$work/environment
unset CONDA_PREFIX
export PYTHONDONTWRITEBYTECODE=1

# A copy of the one that scripts/build made, which conda's relative paths let run from anywhere.
fresh_environment() {
    [[ -e $cache/numpy/.specs ]] || skip "conda-forge's NumPy"
    cp -a "$cache/numpy" "$environment"
}

# Only the libraries, for tests that run nothing in it.
bare_environment() {
    mkdir -p "$environment"/{conda-meta,lib}
    touch "$environment/conda-meta/libblas-3.11.0-0_openblas.json"
    cp "$(type -P true)" "$environment/lib/libopenblas.so.0"
    for name in blas cblas lapack; do ln -s libopenblas.so.0 "$environment/lib/lib$name.so.3"; done
}

# Every name, kind, mode, link and byte, and the dates of all but the folders.
contents() {
    find "$environment" -type d -printf '%p %m\n' -o -printf '%p %y %m %T@ %l\n' | sort
    find "$environment" -type f -exec cksum {} + | sort
}

unchanged() { contents | diff before - || die "the environment is not as it was"; }

test_conda() {
    fresh_environment
    local python=$environment/bin/python
    contents >before
    expect "loaded: openblas" -- "$python" "$here/factor.py"
    expect "mopa: dgemm " "mopa: dgesv " -- mopa-run "$python" "$here/factor.py"
    ends_with 1 "is not switched" mopa-conda status "$environment"

    expect "runs on Mopa" -- env CONDA_PREFIX="$environment" mopa-conda on
    expect "runs on Mopa" -- mopa-conda on "$environment"
    expect "runs on Mopa" -- mopa-conda status "$environment"
    # The singular value decomposition is the reference's, and its QR is ours.
    expect "loaded: lapack mopa ." "mopa: "{dgemm,dgesv,dpotrf,dgesdd}" " -- "$python" "$here/factor.py"
    expect "mopa threads: "{1,2}" mean: 2400.0" " threads="{1,2} -- \
        env MOPA_SME_UNITS=2 "$python" "$root/examples/multiply.py"

    expect "back on its own BLAS" -- mopa-conda off "$environment"
    expect "is not switched" -- mopa-conda off "$environment"
    expect "loaded: openblas" -- "$python" "$here/factor.py"
    unchanged

    # A LAPACK without the routines that NumPy wants.
    ln -sf libblas.so.3 "$lib/mopa/liblapack.so.3"
    ends_with 2 "stays as it was" mopa-conda on "$environment"
    unchanged
}

test_conda_changed() {
    bare_environment
    rm "$environment/lib/libcblas.so.3"
    echo "a file, not a link" >"$environment/lib/libcblas.so.3"
    contents >before
    mopa-conda on "$environment"
    mopa-conda off "$environment"
    unchanged

    # What conda writes or removes meanwhile stays so.
    mopa-conda on "$environment"
    ln -sf libnewer.so "$environment/lib/libblas.so.3"
    rm "$environment/lib/liblapack.so.3"
    ends_with 1 "has changed since" mopa-conda status "$environment"
    mopa-conda off "$environment"
    [[ $(readlink "$environment/lib/libblas.so.3") == libnewer.so ]] || die "conda's update was undone"
    [[ $(cd "$environment/lib" && echo *) == "libblas.so.3 libcblas.so.3 libopenblas.so.0" ]] || die "wrong files"

    # A Mopa without LAPACK leaves the environment's, and one that is gone can be switched from.
    rm -r "$environment" "$lib"/mopa/liblapack.*
    bare_environment
    contents >before
    expect "LAPACK is not switched" -- mopa-conda on "$environment"
    rm -r "$lib/mopa"
    ends_with 1 "has changed since" mopa-conda status "$environment"
    mopa-conda off "$environment"
    unchanged
}

test_conda_overlapping() {
    bare_environment
    contents >before
    local runs run
    for _ in {1..5}; do
        runs=()
        for run in on on off on; do
            mopa-conda $run "$environment" >/dev/null &
            runs+=($!)
        done
        for run in "${runs[@]}"; do wait "$run"; done
        mopa-conda off "$environment" >/dev/null
        unchanged
    done
}

test_conda_unreached() {
    bare_environment
    # package NAME DEPENDENCY...
    package() {
        local list
        printf -v list '    "%s",\n' "${@:2}"
        printf '{\n  "constrains": ["mkl >=1"],\n  "depends": [\n%s\n  ],\n  "files": ["mkl"]\n}\n' "${list%,*}" \
            >"$environment/conda-meta/$1-1.0-0.json"
    }
    package libcblas "libopenblas >=0.3"
    package numpy "libcblas >=3.9" "mkl_fft"
    expect "runs on Mopa" -- mopa-conda on "$environment"

    package lib-torch "libblas[build=*mkl]" "mkl >=2025,<2026"
    package suitesparse libopenblas
    local site=$environment/lib/python3.13/site-packages command
    mkdir -p "$site"/{scipy.libs,scipy-1.dist-info,torch-2.dist-info,numpy-2.dist-info}
    touch "$site/scipy.libs/libscipy_openblas-1.so"
    echo pip | tee "$site"/{scipy-1,torch-2}.dist-info/INSTALLER >/dev/null
    echo conda >"$site/numpy-2.dist-info/INSTALLER"
    for command in on status; do
        mopa-conda $command "$environment" >said
        ! grep "runs on Mopa" said || die "not all of it does"
        diff <(grep '^  ' said) - <<END
  lib-torch, which links mkl
  scipy, a wheel with its own OpenBLAS
  suitesparse, which links libopenblas
  torch, a wheel that uses none of conda's libraries
END
    done
}

# The links, the record and the .pth file that Mopa 0.1.0 left in an environment.
switch_as_released() {
    local record=$environment/.mopa-conda name
    mkdir -p "$record"/{new,old}
    for name in libmopa.so.0 lib{blas,cblas,lapack}.so.3; do
        ln -s "$lib/mopa/$name" "$record/new/$name"
        [[ $name == libmopa* ]] || cp -PRp "$environment/lib/$name" "$record/old/$name"
        ln -sf "$lib/mopa/$name" "$environment/lib/$name"
    done
    echo "$lib/mopa/python" >"$environment/lib/python3.13/site-packages/mopa-conda.pth"
}

test_conda_record() {
    bare_environment
    mkdir -p "$environment/lib/python3.13/site-packages"
    contents >before
    for first in status on; do
        switch_as_released
        expect "runs on Mopa" -- mopa-conda $first "$environment"
        expect "back on its own BLAS" -- mopa-conda off "$environment"
        unchanged
    done
}

test_conda_refusals() {
    ends_with 2 usage mopa-conda
    ends_with 2 usage mopa-conda sideways "$work"
    ends_with 2 "no environment is active" mopa-conda on
    ends_with 2 "not the folder of a conda environment" mopa-conda on "$work"

    bare_environment
    printf '\377' | dd of="$environment/lib/libopenblas.so.0" bs=1 seek=18 conv=notrunc status=none
    contents >before
    ends_with 2 "another processor" mopa-conda on "$environment"
    unchanged

    rm "$environment"/conda-meta/*
    contents >before
    ends_with 2 "lacks conda-forge's libblas" mopa-conda on "$environment"
    unchanged
}

"test_$2"
