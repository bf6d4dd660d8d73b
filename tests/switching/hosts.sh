#!/usr/bin/env bash
# usage: hosts.sh BUILD TEST
# shellcheck source=tests/switching/installed.sh
source "$(dirname "$0")/installed.sh"

test_preload() {
    /usr/bin/python3 -c 'import numpy' || skip python3-numpy
    ln -s "$lib" lib # LD_PRELOAD takes no space
    expect "mopa: "{dgemm,dgesv,dpotrf}" " -- \
        env LD_PRELOAD="$work/lib/libmopa.so.0" /usr/bin/python3 -B "$here/factor.py"
}

test_r() {
    have Rscript || skip r-base-core
    expect "solved 61" "mopa: "{dgemm,dgesv,dpotrf}" " -- mopa-run Rscript -e '
        a <- diag(60) + 1
        stopifnot((a %*% (a + 1))[1, 1] == 124, all.equal(crossprod(chol(a)), a))
        cat("solved", 1 / solve(a, rep(1, 60))[1], "\n")'
    # R's own handler makes an R error of a bad argument.
    cat >bad.c <<'END'
void dgemm_();
void bad(double *x)
{
    const int two = 2, one = 1;
    dgemm_("N", "N", &two, &two, &two, x, x, &one, x, &two, x, x, &two);
}
END
    cc -shared -fPIC bad.c -lblas -o bad.so
    expect "caught BLAS/LAPACK routine 'DGEMM ' gave error code -8" -- mopa-run Rscript -e '
        dyn.load("bad.so")
        tryCatch(.C("bad", rep(1, 4)), error = function(e) cat("caught", conditionMessage(e)))'
    [[ $(mopa-run Rscript -e 'dyn.load("bad.so"); try(.C("bad", rep(1, 4)))' 2>&1) != *"no call reached"* ]]
}

test_octave() {
    have octave-cli || skip octave
    local job='try, expm([1 NaN; 3 4]); catch e, disp(["caught ", e.message]); end
        disp(sum(sum((eye(60) + 1) * ones(60))))'
    expect "$(octave-cli --norc --eval "$job" 2>/dev/null | grep caught)" 219600 "mopa: dgemm " -- \
        mopa-run octave-cli --norc --eval "$job"
}

# Its library for 64-bit integers has the plain names, and Intel's way with complex results.
test_mkl() {
    [[ -e $cache/mkl/lib/libmkl_rt.so ]] || skip "conda-forge's MKL"
    cat >wide.c <<'END'
#include <stdio.h>
void dgetrf_(), zdotc_();
int main(void)
{
    const long two = 2, one = 1;
    long pivots[2], info;
    double a[] = {1, 2, 3, 4}, dot[2];
    zdotc_(dot, &two, a, &one, a, &one);
    dgetrf_(&two, &two, a, &two, pivots, &info);
    printf("pivots %ld, %ld; dot %g\n", pivots[0], pivots[1], dot[0]);
}
END
    local link=(cc wide.c "-L$cache/mkl/lib" "-Wl,-rpath,$cache/mkl/lib,--no-as-needed")
    "${link[@]}" -lmkl_{intel_ilp64,sequential,core} -lm -o layers
    "${link[@]}" -lmkl_rt -o single
    expect "pivots 2, 2; dot 30" "mopa: dgetrf " -- mopa-run ./layers
    expect "pivots 2, 2; dot 30" "mopa: dgetrf " -- env MKL_INTERFACE_LAYER=ILP64 mopa-run ./single
}

test_rust() {
    have rustc || skip rustc
    rustc "$root/examples/multiply.rs" -L "$lib" -l static=mopa
    expect "[58.0, 64.0, 139.0, 154.0]" "mopa: sgemm " -- ./multiply
}

test_julia() {
    [[ -x $cache/julia/bin/julia ]] || skip "conda-forge's Julia"
    expect "solved 61" "mopa: "{dgemm,dgetrf,dpotrf}" " -- env JULIA_DEPOT_PATH="$work/depot:" \
        "$cache/julia/bin/julia" --startup-file=no -O0 -e '
        using LinearAlgebra
        BLAS.lbt_forward(ARGS[1]; clear=false)
        a = ones(60, 60) + I
        @assert (a * (a .+ 1))[1, 1] == 124 && cholesky(a).U[1, 1] ≈ sqrt(2) && eigvals(a)[end] ≈ 61
        println("solved ", round(1 / (a \ ones(60))[1]))' "$lib/libmopa64.so"
}

test_torch() {
    [[ -x $cache/torch/bin/python ]] || skip "conda-forge's PyTorch"
    for threads in 1 2; do
        expect " threads=$threads" -- env MOPA_SME_UNITS=2 mopa-run "$cache/torch/bin/python" -B -c "
import torch
torch.set_num_threads($threads)
assert (torch.ones(500, 400) @ torch.ones(400, 300)).mean() == 400"
    done
    expect "ssyevd m=50" "sgesdd m=50" -- mopa-run "$cache/torch/bin/python" -B -c "
import torch
torch.manual_seed(0)
a = torch.randn(50, 50)
w, v = torch.linalg.eigh(a + a.T)
u, s, vt = torch.linalg.svd(a)
assert max((v * w @ v.T - a - a.T).abs().max(), (u * s @ vt - a).abs().max()) < 1e-4"
}

"test_$2"
