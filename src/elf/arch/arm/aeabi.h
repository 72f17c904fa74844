// Arm's public build attributes, those of the vendor "aeabi", and how to merge them. "Addenda to,
// and Errata in, the ABI for the Arm Architecture" defines them.
//
// An attribute is a demand that the code makes, either of the processor or of the code that it is
// linked with. The output demands whatever any input does, and inputs whose demands exclude each
// other cannot be linked. An attribute that a file omits is 0.
#pragma once

#include "elf/arch/arm/architecture.h"
#include "elf/target.h"

typedef struct {
  Bytes contents; // The output's .ARM.attributes. It is empty if no input has attributes.
  ArmArch arch;
  u64 profile;
  bool is_hard_float; // Floating-point arguments are passed in VFP registers.
} AeabiSummary;

// Merges the attributes of the files, and reports conflicts.
AeabiSummary merge_aeabi_attributes(const FileAbi *abis, u32 count);
