// Applies the relocations that set a number, add to it or subtract from it. RISC-V has them because
// code may shrink, so the assembler leaves even the distance between two labels to the linker.
#include "elf/arch/riscv/riscv.h"
#include "elf/write/patch.h"

static u64 operand_of(const Patch *patch, const ElfReloc *reloc) {
  Symbol symbol = reloc->symbol < patch->view->table.count ? locate(patch, reloc) : (Symbol){0};
  return symbol.kind == SYMBOL_DISCARDED ? 0 : symbol.value + reloc->addend;
}

// The number keeps the length that it has. In code, where none belongs, a cut may follow any byte.
static void store_uleb128(const Patch *patch, const ElfReloc *reloc, u64 value) {
  u8 *field = field_of(patch, reloc);
  u64 room = shrinkage_of(&patch->addresses->layout->adjustments, patch->id)
                 ? 1
                 : patch->end - reloc->offset;
  for (bool more = true; more && room--; field++, value >>= 7) {
    more = *field & 0x80;
    *field = (*field & 0x80) | (value & 0x7f);
  }
  if (value)
    report_bad_reloc(patch, reloc, "gives a number that is too long for its place");
}

void riscv_calculate(const Patch *patch, const ElfReloc *reloc, RelocType type) {
  u64 operand = operand_of(patch, reloc), old = 0;
  if (type.form != FORM_LEB) {
    memcpy(&old, field_of(patch, reloc), type.width);
    u64 new = type.form == FORM_SET   ? operand
              : type.form == FORM_ADD ? old + operand
                                      : old - operand;
    new = type.bits == 6 ? (old & 0xc0) | (new & 0x3f) : new;
    memcpy(field_of(patch, reloc), &new, type.width);
  } else if (reloc->type == TYPE_SUB_ULEB128) {
    if (reloc == patch->relocs || reloc[-1].type != TYPE_SET_ULEB128 ||
        reloc[-1].offset != reloc->offset)
      report_bad_reloc(patch, reloc, "does not follow an R_RISCV_SET_ULEB128");
    else
      store_uleb128(patch, reloc,
                    operand && operand_of(patch, reloc - 1) >= operand
                        ? operand_of(patch, reloc - 1) - operand
                        : 0);
  }
}
