// GNU program properties (.note.gnu.property), in which an object states what it needs from the
// processor and which hardening features its code supports. See "Program Property" in the x86-64
// psABI. The other psABIs define their own properties in the same format.
//
// The section holds a note of the type NT_GNU_PROPERTY_TYPE_0, which is an array of properties.
// `gcc -fcf-protection` gives an x86-64 object this one:
//
//   02 00 00 c0   pr_type: GNU_PROPERTY_X86_FEATURE_1_AND
//   04 00 00 00   pr_datasz
//   03 00 00 00   pr_data: GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK
//   00 00 00 00   padding to the size of an address
//
// With indirect branch tracking (IBT), an indirect jump or call must land on an `endbr64`. With a
// shadow stack (SHSTK), the processor checks each return address against a protected copy. AArch64
// has the same pair in GNU_PROPERTY_AARCH64_FEATURE_1_AND: Branch Target Identification (BTI) and
// the Guarded Control Stack (GCS). elf/features.h lists all such features.
//
// The loader turns a feature on if the output's note has its bit, and code that was not compiled
// for the feature would then crash. So the linker cannot just concatenate the notes. It merges each
// property, a 32-bit mask, by a rule that follows from the range that pr_type is in:
//
//   AND      A bit is set if every object sets it. One assembly file with no note turns IBT off.
//   OR       A bit is set if any object sets it, as for GNU_PROPERTY_X86_ISA_1_NEEDED.
//   OR_AND   The bits are ORed, but the property is dropped unless every object has it.
//
// Properties of other types are dropped. Options such as -z ibt and -z force-bti set a bit whatever
// the objects say, and others such as -z cet-report name the objects that lack it.
#pragma once

#include "base/arena.h"
#include "elf/input/file.h"
#include "elf/options.h"
#include "elf/target.h"
#include "symbols/resolve.h"

typedef struct {
  u32 type;
  u32 value; // The mask. For data of another size, 1 if any byte is nonzero, and otherwise 0.
} Property;

typedef VEC(Property) Properties;

// Adds the properties in a .note.gnu.property section. Returns false if the section is damaged.
bool read_properties(Bytes section, const Target *target, Properties *properties);

// Merges one more object's properties into the total of the objects before it.
void merge_properties(Properties *total, Properties more, bool is_first, const Target *target);

// Returns the output's note, which is empty if no property has a bit set. `word` is the size of an
// address.
Bytes make_property_note(Properties properties, u32 word);

// An absent property has the value 0.
u32 property_value(Properties properties, u32 type);
void set_property(Properties *properties, u32 type, u32 value);
void add_to_property(Properties *properties, u32 type, u32 bits);

// Command-line options

// Reports the features that an object lacks and its levels of x86-64, as far as the options ask.
void check_features(Properties properties, const ElfFile *file, const Target *target,
                    const ElfOptions *options);

// Reports the shared libraries that lack GCS, if the output's properties have it (-z
// gcs-report-dynamic). With such a library, the loader turns GCS off or refuses to run the program.
void check_library_features(Properties output, const Resolution *resolution, const Target *target,
                            const ElfOptions *options);

// Sets and clears bits in the objects' merged properties, as the options say. An option for another
// processor's feature changes nothing.
void apply_feature_options(Properties *properties, const Target *target, const ElfOptions *options);
