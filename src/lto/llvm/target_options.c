// Most of LLVM's options are read by the pass that they tune, whichever program runs that pass. The
// ones listed here are only read by tools, such as the plugin, that fill in TargetOptions and
// MCTargetOptions from them. Clang fills those in from its own flags. Depending on what is linked
// into it, Clang either refuses these options or takes them in silence, so asking it is no test.
#include "lto/llvm/target_options.h"

#include "base/glob.h"

// A later version may have more of them.
enum { NEWEST_LISTED_VERSION = 22 };

// Declared in llvm/lib/CodeGen/CommandFlags.cpp.
#define FOR_CODE_GENERATOR                                                                         \
  "addrsig align-loops basic-block-address-map basic-block-sections call-graph-section "           \
  "code-model data-sections debug-entry-values debugger-tune denormal-fp-math* "                   \
  "disable-tail-calls emit-call-site-info emulated-tls enable-*-fp-math enable-jmc-instrument "    \
  "enable-tlsdesc exception-model experimental-debug-variable-locations filetype float-abi "       \
  "force-dwarf-frame-section fp-contract frame-pointer function-sections large-data-threshold "    \
  "lower-global-dtors-via-cxa-atexit march mattr mcpu meabi no-integrated-as "                     \
  "no-xray-index nozero-initialized-in-bss partition-static-data-sections "                        \
  "pseudo-probe-for-profiling relax-elf-relocations relocation-model separate-named-sections "     \
  "split-machine-functions stack-protector-guard* stack-size-section stack-symbol-ordering "       \
  "stackrealign strict-dwarf swift-async-fp tailcallopt thread-model tls-size trap-func "          \
  "unique-*section-names use-ctors vec-extabi vector-library xray-function-index *xcoff*"

// Declared in llvm/lib/MC/MCTargetOptionsCommandFlags.cpp.
#define FOR_ASSEMBLER                                                                              \
  "W as-secure-log-file asm-show-inst crel dwarf-version dwarf64 emit-*-unwind* fatal-warnings "   \
  "fdpic gsframe implicit-mapsyms incremental-linker-compatible mc-relax-all no-deprecated-warn "  \
  "no-type-check no-warn save-temp-labels target-abi x86-relax-relocations x86-sse2avx"

bool clang_may_ignore(const char *option, u32 version) {
  option += strspn(option, "-");
  const char *name = copy_text((Text){option, strcspn(option, "=")});
  return !version || version > NEWEST_LISTED_VERSION ||
         matches_one_of(name, FOR_CODE_GENERATOR " " FOR_ASSEMBLER);
}
