/* A stub leaves its number in r11 or x9, which no call passes anything in. */
#include "stubs.h"

#include "assembly.h"

_Atomic(const void *) mopa_stub_targets[STUB_COUNT];

/* clang-format off */
#if defined(__x86_64__)

#define NUMBER_TO_REGISTER "movl $(number), %r11d\n"
#define ASK \
    "subq $184, %rsp\n" \
    ".cfi_def_cfa_offset 192\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups %xmm\\n, 16*\\n(%rsp)\n .endr\n" \
    "movq %rdi, 128(%rsp)\n movq %rsi, 136(%rsp)\n movq %rdx, 144(%rsp)\n" \
    "movq %rcx, 152(%rsp)\n movq %r8, 160(%rsp)\n movq %r9, 168(%rsp)\n" \
    "movq %r11, %rdi\n" \
    "call " SYMBOL("mopa_choose_target") "\n" \
    "movq %rax, %r11\n" \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movups 16*\\n(%rsp), %xmm\\n\n .endr\n" \
    "movq 128(%rsp), %rdi\n movq 136(%rsp), %rsi\n movq 144(%rsp), %rdx\n" \
    "movq 152(%rsp), %rcx\n movq 160(%rsp), %r8\n movq 168(%rsp), %r9\n" \
    "addq $184, %rsp\n" \
    ".cfi_def_cfa_offset 8\n" \
    "jmp *%r11\n"

#else

/* x16 holds the slot's address, which a lazy binder needs. */
#define NUMBER_TO_REGISTER "mov x9, #number\n"
#define ASK \
    "stp x29, x30, [sp, #-224]!\n" \
    ".cfi_def_cfa_offset 224\n .cfi_offset x29, -224\n .cfi_offset x30, -216\n" \
    "mov x29, sp\n" \
    "stp x0, x1, [sp, #16]\n stp x2, x3, [sp, #32]\n stp x4, x5, [sp, #48]\n" \
    "stp x6, x7, [sp, #64]\n stp x8, x16, [sp, #80]\n" \
    "stp q0, q1, [sp, #96]\n stp q2, q3, [sp, #128]\n" \
    "stp q4, q5, [sp, #160]\n stp q6, q7, [sp, #192]\n" \
    "mov x0, x9\n" \
    "bl " SYMBOL("mopa_choose_target") "\n" \
    "mov x17, x0\n" \
    "ldp x0, x1, [sp, #16]\n ldp x2, x3, [sp, #32]\n ldp x4, x5, [sp, #48]\n" \
    "ldp x6, x7, [sp, #64]\n ldp x8, x16, [sp, #80]\n" \
    "ldp q0, q1, [sp, #96]\n ldp q2, q3, [sp, #128]\n" \
    "ldp q4, q5, [sp, #160]\n ldp q6, q7, [sp, #192]\n" \
    "ldp x29, x30, [sp], #224\n" \
    ".cfi_def_cfa_offset 0\n .cfi_restore x29\n .cfi_restore x30\n" \
    "br x17\n"

#endif

__asm__(".text\n"
        ".p2align 4\n"
        HIDDEN("mopa_stubs")
        FUNCTION("mopa_stubs")
        ".set number, 0\n"
        ".rept " QUOTE(STUB_COUNT) "\n"
        LANDING
        NUMBER_TO_REGISTER
        JUMP_THROUGH("mopa_stub_targets", "number")
        ".set number, number + 1\n"
        ".endr\n"
        HIDDEN("mopa_ask_for_target")
        FUNCTION("mopa_ask_for_target")
        ".cfi_startproc\n"
        LANDING
        ASK
        ".cfi_endproc\n");
/* clang-format on */
