/* Spellings that differ between the assemblers of ELF and Mach-O, and of x86-64 and AArch64. */
#pragma once

#if defined(__APPLE__)
#define SYMBOL(name) "\"_" name "\""
#define HIDDEN(name) ".private_extern " SYMBOL(name) "\n"
#define FUNCTION(name) ".globl " SYMBOL(name) "\n" SYMBOL(name) ":\n"
#define ADDRESS_TO_X17(name)                                                                       \
    "adrp x17, " SYMBOL(name) "@PAGE\nadd x17, x17, " SYMBOL(name) "@PAGEOFF\n"
#else
#define SYMBOL(name) name
#define HIDDEN(name) ".hidden " name "\n"
#define FUNCTION(name) ".globl " name "\n.type " name ", %function\n" name ":\n"
#define ADDRESS_TO_X17(name) "adrp x17, " name "\nadd x17, x17, :lo12:" name "\n"
#endif

/* Where an indirect branch may land, under CET or BTI; elsewhere it does nothing. */
#if defined(__x86_64__)
#define LANDING "endbr64\n"
#else
#define LANDING "hint #34\n"
#endif

/* Jumps to table[index] with every argument as it was. */
#if defined(__x86_64__)
#define JUMP_THROUGH(table, index) "jmp *" SYMBOL(table) "+8*" index "(%rip)\n"
#else
#define JUMP_THROUGH(table, index) ADDRESS_TO_X17(table) "ldr x17, [x17, #8*" index "]\nbr x17\n"
#endif
