// A function's type follows from its arguments, so every timed loop holds nothing but a plain call.
extern "C" {
#include "call.h"
}

namespace
{

// An operand, which may move on with each call.
struct Cursor {
    char *data;
    size_t step;
};

template <class T> T argument(T value, long /*call*/) { return value; }
char *argument(Cursor cursor, long call) { return cursor.data + (cursor.step * size_t(call)); }

// Calls a function that returns a Result, which it stores as a Real.
template <class Result, class Real> struct Loop {
    Function function;
    long count;
    Real *result;

    template <class... Arguments> [[gnu::noinline]] void operator()(Arguments... arguments) const
    {
        const auto typed =
            reinterpret_cast<Result (*)(decltype(argument(arguments, 0))...)>(function);
        for (long i = 0, end = count; i < end; i++) {
            if constexpr (__is_same(Result, void))
                typed(argument(arguments, i)...);
            else
                *result = Real(typed(argument(arguments, i)...));
        }
    }
};

// CBLAS passes real scalars by value and complex ones by address.
template <bool Complex, class Real> auto scalar(const Real *parts)
{
    if constexpr (Complex)
        return parts;
    else
        return parts[0];
}

template <class Real, bool Complex> void call_typed(const Call &call, long count)
{
    // Libraries have short cuts for 1, and scal by anything else would soon overflow or vanish.
    static const Real values[][2] = {{0, 0}, {1, 0}, {0.5, 0.25}, {-1, 0}, {Real(0.6), Real(0.8)}};
    static const Real rotation[] = {-1, Real(0.6), Real(-0.8), Real(0.8), Real(0.6)};
    const Case &x = call.c;
    const int which_alpha = x.scaled ? 2 + x.negated : 1;
    const Real real_alpha = values[which_alpha][0], real_beta = values[x.beta][0];
    const auto alpha = scalar<Complex>(values[which_alpha]);
    const auto beta = scalar<Complex>(values[x.beta]);
    const auto factor = scalar<Complex>(values[2]), unit = scalar<Complex>(values[3 + Complex]);

    const Operands &operands = call.operands;
    const Cursor a{operands.a.data, operands.a.step}, b{operands.b.data, operands.b.step},
        c{operands.c.data, operands.c.step};
    const int lda = operands.a.ld, ldb = operands.b.ld, ldc = operands.c.ld;
    const int m = x.m, n = x.n, k = x.k, l = x.l, incx = x.incx, incy = x.incy;
    const int layout = cblas_layout(&x), lwork = call.lwork;
    const char *const letters = x.letters;
    const size_t length = 1;
    int *const pivots = operands.pivots;
    void *const work = call.work;
    void *const u = call.u, *const vt = call.vt, *const rwork = call.rwork,
                *const iwork = call.iwork;
    const int spare = call.spare, ldvt = m < n && !__builtin_strchr(letters, 'A') ? m : n;
    const Real *const zero = values[0];
    const int first_kind = 1;
    int o[4] = {}, info = 0, found = 0;
    for (int i = 0; letters[i]; i++) o[i] = cblas_option(&x, i);

    Real *const result = reinterpret_cast<Real *>(c.data);
    const Loop<void, Real> run{call.function, count, result};
    const Loop<Real, Real> real{call.function, count, result};
    const Loop<double, Real> wide{call.function, count, result};
    const Loop<int, Real> whole{call.function, count, result};
    const auto stride = [](Cursor cursor) { return int(cursor.step / sizeof(Real)); };

    if (call.packed) {
        run(layout, int(OPERAND_B), o[0], m, n, k, alpha, call.packed, a, lda, beta, c, ldc);
    } else if (call.batched) {
        run(layout, o[0], o[1], m, n, k, alpha, a.data, lda, stride(a), b.data, ldb, stride(b),
            beta, c.data, ldc, stride(c), x.batch);
    } else if (x.batch) {
        const Loop<void, Real> batch{call.function, x.batch, result};
        while (count--) batch(layout, o[0], o[1], m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    } else {
        // NOLINTBEGIN(bugprone-branch-clone): related routines take the same arguments.
        switch (x.routine) {
#define ROUTINE(id, name, types, options, sizes, operands, traits, operations, call)               \
    case ROUTINE_##id: (call); break;
#include "routines.def"
        case ROUTINES: break;
        }
        // NOLINTEND(bugprone-branch-clone)
    }
}

} // namespace

void call_repeatedly(const Call *call, long count)
{
    switch (call->c.type) {
    case 's': call_typed<float, false>(*call, count); break;
    case 'd': call_typed<double, false>(*call, count); break;
    case 'c': call_typed<float, true>(*call, count); break;
    default: call_typed<double, true>(*call, count);
    }
}
