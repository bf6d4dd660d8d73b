/* A caller of Accelerate's old Fortran functions, which return their results as f2c does. */
#include <stdio.h>

typedef const int *integer;
typedef double norm(integer n, const float *x, integer incx);
typedef void complex_dot(void *result, integer n, const void *x, integer incx, const void *y,
                         integer incy);

double sdot_(integer n, const float *x, integer incx, const float *y, integer incy);
double sdsdot_(integer n, const float *alpha, const float *x, integer incx, const float *y,
               integer incy);
double scabs1_(const float *x);
norm sasum_, scasum_, snrm2_, scnrm2_;
complex_dot cdotu_, cdotc_, zdotu_, zdotc_;

int main(void)
{
    const int one = 1, two = 2, three = 3;
    const float x[] = {1, 2, 3, 4}, y[] = {4, 0, 5, 0, 6}, half = 0.5F, *v = x + 2;
    printf("%g %g", sdot_(&three, x, &one, y, &two), sdsdot_(&three, &half, x, &one, y, &two));
    printf(" %g %g %g", scabs1_(v), sasum_(&two, v, &one), scasum_(&one, v, &one));
    printf(" %g %g", snrm2_(&two, v, &one), scnrm2_(&one, v, &one));

    float c[4];
    cdotu_(c, &one, x, &one, v, &one);
    cdotc_(c + 2, &one, x, &one, v, &one);
    printf(" %g%+gi %g%+gi", c[0], c[1], c[2], c[3]);

    const double w[] = {1, 2, 3, 4};
    double z[4];
    zdotu_(z, &one, w, &one, w + 2, &one);
    zdotc_(z + 2, &one, w, &one, w + 2, &one);
    printf(" %g%+gi %g%+gi\n", z[0], z[1], z[2], z[3]);
    return 0;
}
