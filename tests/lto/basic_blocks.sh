# Propeller's options give basic blocks their own sections, and record where each block is.
# Targets: x86_64
# shellcheck source=tests/jobs/compare.bash
source "${tests:?}/jobs/compare.bash"
use_new_clang
cat > pick.c <<'EOF'
volatile int left, right;
#define PICK(name) __attribute__((noinline)) int name(int n) { if (n > 1) left = right * n; else right = left + 7; return n; }
PICK(pick) PICK(twin)
static __attribute__((used)) int unused(int n) { return n * left; }
EOF
echo 'int pick(int), twin(int); int main(int argc, char **argv) { return pick(argc) + twin(argc); }' > main.c
link() { lto_cc main.o pick.o "$@"; }
parts() { nm -n "$1" | awk '$3 ~ /^(main|pick)/ { print $3 }' | xargs; }
mapped() { llvm_tool readobj --bb-addr-map "$1" | awk '$1 == "At:" { print $2 }' | xargs printf '%d\n' | sort | xargs; }
addresses() { for name in "${@:2}"; do address_of "$name" "$1"; done | sort | xargs; }

for mode in llvm llvm-thin; do
  use_lto $mode
  lto_cc -c main.c pick.c

  unchanged link -Wl,--lto-basic-block-sections=all,--lto-unique-basic-block-section-names,-Map=map
  exits 2 ./plain.prog
  has 'pick\.__part\.2' parts plain.prog
  has '\.text\.pick\.pick\.__part\.2' cat map
  link -Wl,--lto-basic-block-sections=all,--lto-unique-basic-block-section-names,--no-lto-unique-basic-block-section-names,-Map=map -o prog
  lacks '\.text\.pick\.pick' cat map
  link -Wl,--lto-basic-block-sections=all,--lto-basic-block-sections=none -o prog
  same "$(parts prog)" 'main pick'

  # The map describes what is left after GC and ICF, and nothing else.
  unchanged link -Wl,--lto-basic-block-address-map
  same "$(mapped plain.prog)" "$(addresses plain.prog main pick twin unused)"
  link -Wl,--lto-basic-block-address-map,--gc-sections -o prog
  same "$(mapped prog)" "$(addresses prog main pick twin)"
  link -Wl,--lto-basic-block-address-map,--gc-sections,--icf=all -o prog
  exits 2 ./prog
  same "$(address_of pick prog)" "$(address_of twin prog)"
  same "$(mapped prog)" "$(addresses prog main pick)"
  link -Wl,--lto-basic-block-address-map,--no-lto-basic-block-address-map -o prog
  lacks llvm_bb_addr_map readelf -SW prog

  # The same cache serves both files of clusters. The blocks that they leave out are cold.
  printf '%s\n' pick.cold main pick pick.__part.1 > order
  printf '\xef\xbb\xbfv1\r\nf pick\r\nc 0 1 3\r\n' > clusters
  unchanged link -Wl,--lto-basic-block-sections=clusters,--symbol-ordering-file=order,-w
  same "$(parts warm.prog)" 'pick.cold main pick'
  printf 'v1\nf pick\nc 0\nc 1\n' > clusters
  unchanged link -Wl,--lto-basic-block-sections=clusters,--symbol-ordering-file=order,-w
  same "$(parts warm.prog)" 'pick.cold main pick pick.__part.1'
  exits 2 ./warm.prog
  has ': cached' cat warm.work
done
has 'pick.o: ran elsewhere' cat sent.work
refused 'cannot open absent, which --lto-basic-block-sections names' link -Wl,--lto-basic-block-sections=absent

link -Wl,--lto-basic-block-sections=clusters,--reproduce=link.tar -o prog
rm clusters
tar xf link.tar
(cd link && weld @response.txt && cmp prog ../prog)
