// TrustZone for Armv8-M, which is the Cortex-M Security Extensions (CMSE). The reference is
// "Armv8-M Security Extensions: Requirements on Development Tools".
//
// Such a core runs two programs, a *secure* one and a *non-secure* one. Non-secure code may enter
// secure code only at an SG instruction, and only in memory that is marked *non-secure callable*.
// Any bits there that read as SG are a way in, so that memory should hold as little as possible.
//
// For a function with the attribute `cmse_nonsecure_entry`, the compiler defines two symbols at one
// address: the *standard* symbol `f` and the *special* symbol `__acle_se_f`. The linker moves the
// first of them to a *secure gateway veneer*, or gateway, in the section .gnu.sgstubs:
//
//   f:   sg
//        b.w __acle_se_f
//
// If the two symbols differ, the function starts with an SG of its own, and gets no gateway.
//
// weld makes the gateways as an ordinary object, which joins the link once LTO is over. Its section
// is retained and has a relocation for each entry function. So garbage collection, ICF, linker
// scripts and the map need to know nothing of CMSE.
//
// The non-secure program is linked against an import library, which has the gateways' addresses.
// The secure program may be updated without it, so --in-implib gives the link the previous import
// library, whose addresses must not change. New gateways go after the old ones. The place of one
// that is gone is filled with zeros, so that calling it faults.
#pragma once

#include "elf/gateways.h"

extern const GatewayHooks arm_gateway_hooks;
