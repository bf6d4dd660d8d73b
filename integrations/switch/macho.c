/* Layouts and constants are those of Apple's <mach-o/loader.h> and <mach-o/nlist.h>. Linkers list
 * each slot in the indirect symbol table, whether dyld fills it from bind opcodes or from chained
 * fix-ups. Since macOS 12 it fills the lazy ones at load too (JustInTimeLoader::applyFixups). */
#include "macho.h"

#include <stdint.h>
#include <string.h>

#define MAGIC_64 0xfeedfacfU
#define IN_SHARED_CACHE 0x80000000U

enum {
    CPU_ARM64 = 0x0100000c,
    SUBTYPE_ARM64E = 2,
    SYMBOL_TABLE = 0x2,
    DYNAMIC_SYMBOL_TABLE = 0xb,
    SEGMENT = 0x19,
    READ_ONLY_AFTER_FIXUPS = 0x10,
    NON_LAZY_POINTERS = 6,
    LAZY_POINTERS = 7,
};

struct macho_header {
    uint32_t magic, cpu, subtype, file_type, commands, command_bytes, flags, reserved;
};

struct macho_command {
    uint32_t type, bytes;
};

struct macho_section {
    char name[16], segment_name[16];
    uint64_t address, bytes;
    uint32_t offset, alignment, relocations, relocation_count, flags, first_indirect, reserved[2];
};

struct macho_segment {
    struct macho_command command;
    char name[16];
    uint64_t address, bytes, offset, file_bytes;
    uint32_t most_protection, protection, section_count, flags;
    struct macho_section sections[];
};

struct macho_symbol_table {
    struct macho_command command;
    uint32_t symbols, symbol_count, strings, string_bytes;
};

struct macho_dynamic_table {
    struct macho_command command;
    uint32_t defined[4], first_undefined, undefined_count, unused[6], indirect, indirect_count;
};

struct macho_symbol {
    uint32_t name;
    uint8_t type, section;
    uint16_t description;
    uint64_t value;
};

/* An image's tables, as they lie in memory. */
struct macho_tables {
    uintptr_t slide;
    const struct macho_symbol_table *plain;
    const struct macho_dynamic_table *dynamic;
    const struct macho_symbol *symbols;
    const char *strings;
    const uint32_t *indirect;
};

bool macho_is_rebindable(const void *header)
{
    const struct macho_header *h = header;
    return h->magic == MAGIC_64 && !(h->flags & IN_SHARED_CACHE) &&
           !(h->cpu == CPU_ARM64 && (h->subtype & 0xffffff) == SUBTYPE_ARM64E);
}

/* The next load command of that type after `previous`, or the first; NULL if there is none. */
static const void *find_command(const struct macho_header *header, uint32_t type,
                                const void *previous)
{
    const char *at = (const char *)(header + 1), *end = at + header->command_bytes;
    if (previous) at = (const char *)previous + ((const struct macho_command *)previous)->bytes;
    for (; at < end; at += ((const struct macho_command *)at)->bytes)
        if (((const struct macho_command *)at)->type == type) return at;
    return NULL;
}

static const struct macho_segment *find_segment(const struct macho_header *header, const char *name)
{
    const struct macho_segment *segment = NULL;
    while ((segment = find_command(header, SEGMENT, segment)))
        if (strncmp(segment->name, name, sizeof segment->name) == 0) break;
    return segment;
}

static bool find_tables(const struct macho_header *header, struct macho_tables *t)
{
    const struct macho_segment *text = find_segment(header, "__TEXT");
    const struct macho_segment *tables = find_segment(header, "__LINKEDIT");
    t->plain = find_command(header, SYMBOL_TABLE, NULL);
    t->dynamic = find_command(header, DYNAMIC_SYMBOL_TABLE, NULL);
    if (!text || !tables || !t->plain || !t->dynamic) return false;
    t->slide = (uintptr_t)header - text->address;
    /* The commands give the tables' places in the file. */
    const uintptr_t file = t->slide + tables->address - tables->offset;
    t->symbols = (const struct macho_symbol *)(file + t->plain->symbols);
    t->strings = (const char *)(file + t->plain->strings);
    t->indirect = (const uint32_t *)(file + t->dynamic->indirect);
    return true;
}

/* NULL for the indirect table's marks of local and absolute slots, and for what is not C's. */
static const char *c_name(const struct macho_tables *t, uint32_t index)
{
    if (index >= t->plain->symbol_count) return NULL;
    const char *name = t->strings + t->symbols[index].name;
    return *name == '_' ? name + 1 : NULL;
}

static bool has_slot(const struct macho_tables *t, uint32_t index)
{
    for (uint32_t i = 0; i < t->dynamic->indirect_count; i++)
        if (t->indirect[i] == index) return true;
    return false;
}

void visit_macho_imports(struct module module, import_visitor *visit, void *context)
{
    struct macho_tables t;
    if (!find_tables(module.base, &t)) return;
    const struct macho_segment *segment = NULL;
    while ((segment = find_command(module.base, SEGMENT, segment))) {
        const bool read_only = segment->flags & READ_ONLY_AFTER_FIXUPS;
        for (uint32_t s = 0; s < segment->section_count; s++) {
            const struct macho_section *section = &segment->sections[s];
            const uint32_t type = section->flags & 0xff;
            if (type != LAZY_POINTERS && type != NON_LAZY_POINTERS) continue;
            void **slots = (void **)(t.slide + section->address);
            for (size_t i = 0; i < section->bytes / sizeof *slots; i++) {
                const char *symbol = c_name(&t, t.indirect[section->first_indirect + i]);
                if (symbol)
                    visit(&(struct import){module, symbol, slots + i, read_only, false}, context);
            }
        }
    }
    /* The rest are bound to pointers in ordinary data, which no table lists. Routines' names start
     * with a small letter, which spares C++'s thousands the search. */
    for (uint32_t i = 0; i < t.dynamic->undefined_count; i++) {
        const uint32_t index = t.dynamic->first_undefined + i;
        const char *symbol = c_name(&t, index);
        if (symbol && *symbol >= 'a' && !has_slot(&t, index))
            visit(&(struct import){module, symbol, NULL, false, false}, context);
    }
}
