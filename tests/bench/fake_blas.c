/* A column-major NN sgemm, sswap and sgetrf, which misbehave as the variable FAKE says. */
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool fakes(const char *what)
{
    const char *fake = getenv("FAKE");
    return fake && strcmp(fake, what) == 0;
}

/* A counter in the file FAKE_PULSE, which a spinning worker raises and a rival watches. */
static atomic_long *pulse(void)
{
    static atomic_long *counter;
    const char *path = getenv("FAKE_PULSE");
    if (!counter && path)
        counter =
            mmap(NULL, sizeof *counter, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    if (!counter || counter == MAP_FAILED) abort();
    return counter;
}

static void *spin(void *counter)
{
    for (;;) ++*(atomic_long *)counter;
    return NULL;
}

static void misbehave(int m, float *last)
{
    static bool spinning;
    pthread_t thread;
    if (fakes("spin") && !spinning) spinning = pthread_create(&thread, NULL, spin, pulse()) == 0;
    if (fakes("spin") || fakes("watch")) {
        const long before = *pulse();
        usleep(1000);
        if (fakes("watch") && *pulse() != before) abort();
    }
    static unsigned calls;
    if (fakes("jitter")) usleep(1000 << (calls++ % 5));
    if (fakes("slow")) usleep(2000);
    if (fakes("wrong") || getenv("OPENBLAS_CORETYPE")) *last += 0.01F;
    if (fakes("nan")) *last = NAN;
    if (fakes("crash") && m == 3) abort();
}

__attribute__((visibility("default"))) void cblas_sgemm(int layout, int transa, int transb, int m,
                                                        int n, int k, float alpha, const float *a,
                                                        int lda, const float *b, int ldb,
                                                        float beta, float *c, int ldc);

void cblas_sgemm(int layout, int transa, int transb, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc)
{
    if (layout != 102 || transa != 111 || transb != 111) abort();
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++) {
            float sum = 0;
            for (int l = 0; l < k; l++) sum += a[i + (l * lda)] * b[l + (j * ldb)];
            c[i + (j * ldc)] = (alpha * sum) + (beta * c[i + (j * ldc)]);
        }
    misbehave(m, &c[m - 1 + ((n - 1) * ldc)]);
}

__attribute__((visibility("default"))) void cblas_sswap(int n, float *x, int incx, float *y,
                                                        int incy);

void cblas_sswap(int n, float *x, int incx, float *y, int incy)
{
    if (incx != 3 || incy != -2) abort();
    for (int i = 0; i < n; i++) {
        const float kept = x[i * incx];
        x[i * incx] = y[(i + 1 - n) * incy];
        y[(i + 1 - n) * incy] = kept;
    }
    misbehave(n, &x[(n - 1) * incx]);
}

__attribute__((visibility("default"))) void
sgetrf$NEWLAPACK(const int *m, const int *n, float *a, const int *lda, int *pivots, int *info);

/* As Accelerate has, an older routine under the plain name. */
__attribute__((visibility("default"))) void sgetrf_(void);
void sgetrf_(void) { abort(); }

/* Factors nothing, and dies on a matrix that it has seen and nobody has put back. */
void sgetrf$NEWLAPACK(const int *m, const int *n, float *a, const int *lda, int *pivots, int *info)
{
    float *last = &a[*m - 1 + ((*n - 1) * *lda)];
    if (*last > 9) abort();
    *last = 10;
    *pivots = 1;
    *info = 0;
}
