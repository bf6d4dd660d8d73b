#include "sets.h"

#include <stddef.h>

/* The DeepSeek and LLaMA layers of the MpGEMM paper. */
#define LAYERS(m)                                                                                  \
    m "x2112x7168," m "x24576x1536," m "x32768x512," m "x7168x16384," m "x4096x7168," m            \
      "x7168x2048,"
#define WORKLOADS                                                                                  \
    LAYERS("64")                                                                                   \
    LAYERS("128")                                                                                  \
    LAYERS("4096")                                                                                 \
    "4096x256x4096,11008x256x4096,4096x256x11008,5120x256x5120,"                                   \
    "13824x256x5120,5120x256x13824"
/* Their weights, as n x k. */
#define FEW_ROWS(m)                                                                                \
    " s:row:NN,NT:b0:" LAYERS(m) m "x256x4096," m "x256x11008," m "x256x5120," m "x256x13824"

#define ACROSS(m, k)                                                                               \
    #m "x4x" #k "," #m "x16x" #k "," #m "x64x" #k "," #m "x256x" #k "," #m "x1024x" #k "," #m      \
       "x4096x" #k " "
#define GRID(k)                                                                                    \
    ACROSS(4, k) ACROSS(16, k) ACROSS(64, k) ACROSS(256, k) ACROSS(1024, k) ACROSS(4096, k)

#define OFF(knob) "MOPA_TUNE=sme_" #knob "=0 "

#define LEVEL1 "axpy,axpby,scal,rscal,copy,swap,rot,rotm,dot,dotu,dotc,dsdot,sdsdot,nrm2,asum,iamax"
#define LEVEL2_SQUARE "symv,hemv,spmv,hpmv,trmv,trsv,tpmv,tpsv,syr,her,spr,hpr,syr2,her2,spr2,hpr2"
#define RANK_K "gemmt,syrk,herk,syr2k,her2k"
#define ONE_SIDED "symm,hemm,trmm,trsm"
#define FACTORS "getrf,getri,potrf,potri,trtri,lauum,geqrf,orgqr,ungqr,ormqr,unmqr"
#define SOLVERS "getrs,gesv,potrs,posv,trtrs"

/* A few to many rows of activations, times weights of n x k. */
#define ROWS(nk)                                                                                   \
    "1x" nk ",2-4x" nk ",5-15x" nk ",16x" nk ",32x" nk ",33-63x" nk ",64x" nk ",128x" nk           \
    ",129-512x" nk

#define KERNEL_SHAPES "s,d:64,128,255,512,1000,1024:mix2"

const Set sets[] = {
    {.name = "quick",
     .title = "a tour of the shapes",
     .patterns = "s,d:4,8,16,32,64,128,256,512,1024,2048 s,d:row:NT:1x4096x4096,16x4096x4096 "
                 "s,d:8x8x4096,8x2048x2048,2048x2048x16,64x2112x7168 c,z:512 "
                 "dsyrk,dtrsm:1024 sgemv:N,T:2048 sdot,saxpy:4096"},
    {.name = "tiny",
     .title = "all sides up to 16",
     .target = 2.5,
     .patterns = "s,d:2,3,4,5,8,12,16:mix2 s,d:1-16x1-16x1-16:mix40"},
    {.name = "small",
     .title = "sides 17 to 128",
     .target = 1.2,
     .patterns = "s,d:17,24,32,48,64,96,127,128:mix2 s,d:17-128x17-128x17-128:mix40"},
    {.name = "skinny",
     .title = "one or two sides of 1 to 32, the rest 512 to 4096",
     .target = 1.3,
     .patterns = "s,d:8x8x4096,8x2048x2048,2048x2048x16,1x2048x2048:mix1 "
                 "s,d:1-32x512-4096x512-4096,512-4096x1-32x512-4096,512-4096x512-4096x1-32:mix6 "
                 "s,d:1-32x1-32x512-4096,1-32x512-4096x1-32,512-4096x1-32x1-32:mix8"},
    {.name = "squares",
     .title = "squares from 256",
     .target = 1,
     .patterns = "s,d:256,257,384,500,512,767,1000,1024:mix2 s,d:1535,2048:mix1"},
    {.name = "workloads",
     .title = "the 24 DeepSeek and LLaMA workloads, types and layouts mixed",
     .target = 1,
     .patterns = WORKLOADS ":mix1"},
    {.name = "workloads-row",
     .title = "the 24 workloads as published: float, row-major, beta 0",
     .target = 1.1,
     .patterns = "s:row:b0:" WORKLOADS},
    {.name = "workloads-col",
     .title = "the 24 workloads as published: float, column-major, beta 1",
     .target = 1,
     .patterns = "s:col:b1:" WORKLOADS},
    {.name = "workloads-few",
     .title = "the same layers on 2 to 32 rows: float, row-major, weights either way round",
     .target = 1.1,
     .patterns = FEW_ROWS("2~8") FEW_ROWS("9~32")},
    {.name = "strides",
     .title = "leading dimensions that are powers of two",
     .target = 1,
     .patterns = "s,d:8:pad1016:mix2 s,d:16:pad4080:mix2 s,d:32:pad992:mix2 s,d:64:pad1984:mix2 "
                 "s,d:128:pad896:mix2 s,d:256:pad3840:mix2 s,d:512:pad1536:mix2"},
    {.name = "peak",
     .title = "2048 cubed, which aims at 93% of peak",
     .target = 1,
     .threads = 1,
     .patterns = "s,d:2048"},
    {.name = "curve",
     .title = "squares of every size",
     .patterns = "s,d:2,4,6,8,12,16,24,32,48,64,96,128,192,256,384,512,768,1024,1536,2048"},
    {.name = "grid",
     .title = "M x N from 4 to 4096, at depths 512 and 4096",
     .patterns = GRID(512) GRID(4096)},

    {.name = "threads",
     .title = "squares on all CPUs",
     .threads = ALL_CPUS,
     .patterns = "s,d:64,128,256,512,1024,2048"},
    {.name = "scaling",
     .title = "two threads against one, which aims at 1.85x",
     .target = 1.85,
     .threads = 2,
     .versus = "MOPA_NUM_THREADS=1",
     .patterns = "s,d:1024,1500,2048"},
    {.name = "scaling-small",
     .title = "two threads against one: a gain from 256 cubed, no loss below",
     .target = 1,
     .threads = 2,
     .versus = "MOPA_NUM_THREADS=1",
     .patterns =
         "s,d:4,16,32,48,64,96,128,160,192,256,384,512 "
         "s,d:8x8x4096,32x32x4096,1x1024x1024,8x512x512,512x8x512,512x512x8,4096x16x16:mix1"},
    {.name = "many-cores",
     .title = "the cases of scripts/bench --scaling",
     .patterns = "d:4096,512 dgetrf,dpotrf,dgeqrf:2048 dgetrf:512,10000"},
    {.name = "shared",
     .title = "GEMM and the factorizations on two threads, also with --pause",
     .target = 1.05,
     .threads = 2,
     .patterns = "s,d:300,600,1000 d:2000 dgetrf,dpotrf,dgeqrf:500,1000,2000"},
    {.name = "cap",
     .title = "all CPUs, with the cap at the SME units against without",
     .threads = ALL_CPUS,
     .about_sme = true,
     .versus = "MOPA_SME_UNITS=1024",
     .patterns = "s,d:256,512,1024,2048 s:64x2112x7168"},
    {.name = "design",
     .title = "each SME design element on against off",
     .about_sme = true,
     .versus = OFF(blocking) OFF(overlap) OFF(pack_in_loop) OFF(least_depth) OFF(prefetch)
         OFF(in_place) OFF(slow_stride) OFF(narrow_grids) OFF(split_depth) OFF(b_in_place)
             OFF(tiny_bytes) OFF(least_work) "MOPA_TUNE=sme_prefetch=16 MOPA_TUNE=sme_prefetch=256",
     .patterns = "s:NN,TN:12,32,64,128,256,1024 s:4096 d:128,1024 s:4x4x4096,16x16x4096,64x16x512 "
                 "s:64x7168x2048,16x512x512 s:64x64x2:b1 s:NT:32x16x1024,256,64x16x8192 "
                 "s:row:NN,NT:16x4096x4096,64x7168x2048"},
    {.name = "sse2",
     .title = "the sse2 backend against OpenBLAS's Nehalem kernels",
     .target = 1,
     .ours = "MOPA_BACKEND=sse2",
     .openblas = "OPENBLAS_CORETYPE=Nehalem",
     .patterns = KERNEL_SHAPES},
    {.name = "avx2",
     .title = "the avx2 backend against OpenBLAS's Haswell kernels",
     .target = 1,
     .ours = "MOPA_BACKEND=avx2",
     .openblas = "OPENBLAS_CORETYPE=Haswell",
     .patterns = KERNEL_SHAPES},
    {.name = "batch",
     .title = "one batched call against a loop of Mopa's single calls",
     .target = 1.3,
     .versus = "loop",
     .patterns = "s,d:col,row:NN,NT:8:b0,b1:batch1000"},
    {.name = "packed",
     .title = "pre-packed weights against the peers' plain call",
     .target = 1,
     .patterns = "s,d:row,col:NN,NT:16x4096x4096:packed"},
    {.name = "weights",
     .title = "pre-packed weights against Mopa's plain call, in cache and out",
     .target = 1.15,
     .versus = "plain",
     .patterns = "s,d:packed:mix2:" ROWS("256x256") " s,d:packed:mix1:" ROWS(
         "1024x768") " s:row:NT:packed:" ROWS("4096x4096") " s:row:NT:packed:512x256x256,"
                                                           "512x4096x4096"
                                                           " packed:mix2:1~8x3000-5000x3000-5000,8~"
                                                           "64x3000-5000x3000-5000"},

    {.name = "level1",
     .title = "every routine of level 1",
     .target = 1.15,
     .patterns = "all:" LEVEL1 ":1~30,30~3000,3000~300000:mix2"},
    {.name = "level2",
     .title = "every routine of level 2",
     .target = 1.15,
     .patterns = "all:gemv,ger,geru,gerc:1~16x1~16,16~128x16~128,128~1500x128~1500,"
                 "1~8x100~200000,100~200000x1~8:mix1 "
                 "all:gemv:1~1000x1~1000:mix4 "
                 "all:" LEVEL2_SQUARE ":1~16,16~128,128~1500:mix2 "
                 "all:gbmv:1~100x1~100x0-4x0-4,100~5000x100~5000x0-4x0-4,"
                 "100~2000x100~2000x1~100x1~100:mix2 "
                 "all:sbmv,hbmv,tbmv,tbsv:1~100x0-4,100~5000x0-4,100~2000x5~100:mix2"},
    {.name = "level3-sweep",
     .title = "complex GEMM and every other routine of level 3",
     .target = 1.25,
     .patterns = "all:" RANK_K "," ONE_SIDED ":1~24x1~24,24~256x24~256:mix2 "
                 "all:" RANK_K "," ONE_SIDED ":1~32x128~800,128~800x1~32:mix1 "
                 "all:syrk,herk:4~64x2000~20000:mix1 "
                 "c,z:1~24x1~24x1~24,24~256x24~256x24~256:mix6 "
                 "c,z:1~16x128~1000x128~1000,128~1000x1~16x128~1000,128~1000x128~1000x1~16,"
                 "1~16x1~16x500~5000:mix2"},
    {.name = "extensions",
     .title = "the copies and iamin, which OpenBLAS adds to the BLAS",
     .target = 1,
     .patterns = "all:omatcopy,imatcopy:1~32x1~32,32~300x32~300,300~1500x300~1500,"
                 "4~1500:mix2 all:iamin:1~100,100~100000:mix2"},

    {.name = "level3",
     .title = "complex GEMM and the rest of level 3",
     .target = 1,
     .patterns = "c,z:1024:mix2 s,d,c,z:gemmt,symm,syrk,syr2k,trmm,trsm:1024:mix2 "
                 "c,z:hemm,herk,her2k:1024:mix2"},
    {.name = "vector",
     .title = "gemv, dot and axpy, in cache and out",
     .target = 1,
     .patterns = "s,d:gemv:N,T:64,256,1000,6000 s,d:dot,axpy:1000,30000,1000000,30000000"},
    {.name = "lapack",
     .title = "factor, solve and invert, against the peers' own LAPACK",
     .target = 1.3,
     .patterns = "all:" FACTORS ":2~8,8~50,50~400:mix1 "
                 "all:" SOLVERS ":2~8x1~8,8~50x1~50,50~400x1~400:mix1 "
                 "all:getrf,geqrf:100~10000x2~64:mix2 s,d:getrf,potrf,geqrf:400~2000:mix1"},
    {.name = "lapack-large",
     .title = "the same from order 1000",
     .target = 1.1,
     .patterns = "s,d:getrf,potrf,geqrf:1000,2000:mix1 c,z:getrf,potrf,geqrf:1000:mix1 "
                 "d:getri,potri,trtri,orgqr,ormqr,gesv,posv:1000:mix1"},
    {.name = "eigen-tiny",
     .title = "symmetric eigenproblems with vectors, to order 16",
     .target = 2,
     .patterns = "all:syevd,heevd,syevr,heevr:VL:2,3,4,6,8,12,16"},
    {.name = "eigen",
     .title = "the same to order 300",
     .target = 1.7,
     .patterns = "all:syevd,heevd,syevr,heevr:VL:17~40,40~110,110~300"},
    {.name = "eigen-large",
     .title = "the same to order 2000",
     .target = 1.4,
     .patterns = "all:syevd,heevd:VL:500,1000 "
                 "s,d:syevd:VL:2000"},
    {.name = "svd-tiny",
     .title = "the SVD with vectors and least squares, to order 16",
     .target = 2,
     .patterns = "all:gesdd:S:2,3,4,6,8,12,16,16x4,3x9 "
                 "all:gelsd,gels:3x3x1,8x4x1,16x12x2,5x10x1"},
    {.name = "svd",
     .title = "the same to order 300",
     .target = 1.5,
     .patterns = "all:gesdd:S:17~40,40~110,110~300,17~300x17~300,1000x50 "
                 "all:gelsd,gels:17~300x17~300x1,2000x17~300x2"},
    {.name = "svd-large",
     .title = "the same to order 2000",
     .target = 1.3,
     .patterns = "all:gesdd:S:500,1000 "
                 "s,d:gesdd:S:2000,8000x400 "
                 "all:gelsd,gels:2000x1000x1"},
    {.name = "values",
     .title = "eigenvalues and singular values alone",
     .target = 1,
     .patterns = "all:syevd,heevd:NL:2,3,4,8,16,17~100,100~500 "
                 "all:gesdd:N:2,3,4,8,16,17~100,100~500 "
                 "d,z:gesdd:N:1000 d:syevd:NL:1000,2000"},
    {.name = "drivers",
     .title = "the other drivers of eigenproblems and the SVD, with and without vectors",
     .target = 1,
     .patterns = "all:syev,heev,syevx,heevx,sygvd,hegvd:NU,VU:2,3,6,12,17~60,60~300 "
                 "all:gesvd:NN,SS:2,3,6,12,17~60,60~300,400x20"},
    {.name = NULL},
};
