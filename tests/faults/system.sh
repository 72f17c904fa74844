# When the system fails weld, the link is right or says what went wrong, and leaves nothing behind.
# Targets: x86_64
if is_sanitized; then skip 'a sanitizer cannot live under these limits'; fi

gcc -D_GNU_SOURCE -shared -fPIC "${tests:?}/faults/interfere.c" -o interfere.so
echo ".globl _start; _start: $(exit_code 4); .data; .fill 3000000, 1, 7" | assemble big
for n in $(seq 200); do cp /dev/null "empty$n"; done
weld big.o -o expected
mkdir out
under() { FAULT=$1 LD_PRELOAD=./interfere.so weld "${@:2}" -o out/prog; }
is_empty() { same "$(ls -A out)" ''; }
is_right() { cmp out/prog expected && rm out/prog && is_empty; }

for fault in no-threads no-reserving,short-writes; do
  under $fault big.o
  is_right
done
for fault in full full,no-reserving; do
  refused 'cannot write out/prog: No space left' under $fault big.o
  is_empty
done

use_lto llvm-thin
echo 'int f(void) { return 1; }' > ir.c
lto_cc -fPIC -c ir.c
FAULT=old-kernel LD_PRELOAD=./interfere.so timeout 60 "$WELD" -shared --no-lto-cache ir.o -o old.so
same "$(exports old.so)" f

for moment in cut-early cut-late; do
  for left in 0 5000 3000000; do
    cp big.o victim.o
    VICTIM=victim.o LEFT=$left refused 'victim.o was changed while weld was reading it' under $moment victim.o
    is_empty
  done
done

refused 'cannot write /proc/prog' weld big.o -o /proc/prog
# Root obeys a folder's mode only when it has given up the capability to ignore it.
unprivileged=()
[ "$(id -u)" != 0 ] || unprivileged=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
chmod a-w out
refused 'cannot write out/prog: Permission denied' "${unprivileged[@]}" "$WELD" big.o -o out/prog
chmod u+w out

# right_or_refused PATTERN LIMIT...
right_or_refused() {
  if (ulimit "${@:2}" && exec 9>&- && "$WELD" --threads=3 big.o empty* -o out/prog) 2> errors; then
    is_right
    links=$((links + 1))
  else
    has "^weld: error: .*($1)|error while loading shared" cat errors
    is_empty
    refusals=$((refusals + 1))
  fi
}
links=0 refusals=0
for count in 4 5 6 7 8 12; do right_or_refused 'Too many open files' -n $count; done
[ $links -gt 0 ]
links=0 refusals=0
for size in $(seq 8000 7000 120000) 400000; do right_or_refused 'out of memory|Cannot allocate' -v "$size"; done
[ $links -gt 0 ]
[ $refusals -gt 0 ]
