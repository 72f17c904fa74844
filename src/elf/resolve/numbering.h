// The end of the auction: each name's winner becomes a symbol, and is numbered in link order.
#pragma once

#include "elf/resolve/auction.h"

// Fills in the resolution's bindings and symbols, and each unit's symbols.
void number_symbols(Auction *auction);
