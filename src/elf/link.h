// The ELF linker, and the Link through which a phase sees the results of the phases before it.
//
// Each phase returns a result that nothing changes afterwards. The driver, link.c, stores a pointer
// to it in the Link, and no other code fills the Link in. A pointer is NULL until its phase has
// run, so a phase that reads a later result crashes at once.
//
// A phase that reads four or more results takes `const Link *`. A result does not lead to other
// results, except to the one whose ids index its arrays, as Symbols leads to the Resolution, and
// Layout to the Plan.
//
// Some code has to run on results that are not final: relaxation, for example, needs the addresses
// of a layout that it is about to change. Its caller makes a local copy of the Link, which points
// at the provisional results.
#pragma once

#include "base/diagnostics.h"
#include "base/timing.h"
#include "elf/options.h"
#include "elf/output_mode.h"
#include "lto/driver/log.h"
#include "symbols/lazy.h"
#include "symbols/resolve.h"

// The members are in the order in which they are filled in. Each comment names the header that
// defines the type. Those come later than this one, so only their struct tags are used here.
typedef struct Link {
  const Target *target;
  const ElfOptions *options;
  const struct ExportPolicy *policy; // symbols/exports.h

  // Extraction and LTO add to the inputs and to the lazy index, so these are final only after LTO.
  const struct Inputs *inputs; // input/inputs.h
  const LazyIndex *lazy;
  const LtoLog *lto;
  const Resolution *resolution;
  const struct Gateways *gateways; // gateways.h; it stays NULL in a link that has none.
  FileId gateway_file;             // GatewayResult.file

  const struct InputSections *sections; // sections/input_sections.h
  const OutputMode *mode;
  const struct Symbols *symbols;             // sections/definitions.h
  const struct EhFrames *eh_frames;          // sections/eh_frame.h
  const struct Liveness *liveness;           // sections/gc.h
  const struct Plan *plan;                   // layout/plan.h
  const struct Merged *merged;               // sections/merge_strings.h
  const struct Folding *folding;             // sections/icf.h
  const struct KeptEhFrames *kept_eh_frames; // sections/eh_frame.h
  const struct Sframes *sframes;             // sections/sframe.h
  const u32 *section_order; // sections/order.h; it stays NULL if no order is asked for.

  const struct Synthetic *synthetic; // synthetic/synthetic.h
  const struct Layout *layout;       // layout/layout.h
  const struct Addresses *addresses; // layout/addresses.h
  // This stays NULL unless a layout puts a symbol too far away for a relaxed GOT load. It is then
  // Liveness.needs with NEEDS_GOT added for such symbols, and the three phases above run again.
  const u8 *far_got_needs;
} Link;

// Makes the output, or ends the process with an error. Returns the size of the inputs.
u64 link_elf(const ElfOptions *given);

// Prints what the phase has reported, and stops if there was an error.
static inline void end_phase(const char *name) {
  stop_on_errors();
  note_phase(name);
}
