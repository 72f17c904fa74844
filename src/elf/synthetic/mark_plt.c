// The addends of -z mark-plt, which mark_plt.h explains.
#include "elf/synthetic/mark_plt.h"

#include "elf/layout/addresses.h"

u64 indirect_jump_address(const Link *link, SymbolId id) {
  enum { ENDBR64_SIZE = 4 };
  return plt_address(link, id) + (link->synthetic->plt.options.has_landing_pads ? ENDBR64_SIZE : 0);
}
