# --debug-names makes one name index of the objects' indexes, with the same entries as they have.
cat > shape.h <<'END'
namespace shapes { struct Square { struct Corner { int x; } corner; int side; int area() const; }; }
END
cat > shapes.cc <<'END'
#include "shape.h"
int shapes::Square::area() const { return side * side; }
int node = 1, Node = 2, Größe = 3;
END
cat > main.cc <<'END'
#include "shape.h"
static int Node = 4;
int main() { shapes::Square square = {{Node++}, 2}; return square.area() != 4; }
END
compile() { clang-22 -g -gpubnames -fstandalone-debug -fPIE -c "$@"; }
link() { cc main.o shapes.o "$@"; }
indexes() { llvm-dwarfdump-22 --debug-names "$1" | count '^Name Index'; }

# Prints each entry whose unit is in the output, with that unit and its parent's DIE in place of the
# numbers that merging changes.
entries() {
  llvm-dwarfdump-22 --debug-names "$1" | awk '
    /^Name Index/ { index_at = $4; locals = 0 }
    $1 ~ /^CU\[/ { gsub(/[^0-9]/, "", $1); cus[$1] = $2 }
    $1 ~ /^(Local|Foreign)TU\[/ { tus[locals++] = $2 }
    $1 == "String:" { name = $3 }
    $1 == "Entry" { id = $3; names[id] = name; unit[id] = cus[0] }
    id == "" || $2 ~ /^DW_FORM/ { next }
    $1 == "DW_IDX_compile_unit:" { unit[id] = cus[number($2)] }
    $1 == "DW_IDX_type_unit:" { type[id] = tus[number($2)] }
    $1 == "DW_IDX_die_offset:" { die[id] = $2 }
    $1 == "DW_IDX_parent:" { parent[id] = $4 }
    function number(hex, i, n) {
      for (i = 3; i <= length(hex); i++) n = 16 * n + index("123456789abcdef", substr(hex, i, 1))
      return n
    }
    END {
      for (id in names)
        if (type[id] !~ /^0xf+$/)
          print names[id], type[id], (type[id] ~ /^0x0000/ ? "" : unit[id]), die[id], die[parent[id]]
    }' | sort
}

check() {
  link "$@" -o plain
  link "$@" -Wl,--debug-names -o prog
  ./prog
  same "$(indexes prog)" 1
  has '^"Square" .* 0x[0-9a-f]+ 0x[0-9a-f]+$' entries prog
  same "$(entries prog)" "$(entries plain)"
  same "$(llvm-dwarfdump-22 --debug-names prog | count 'String: .* "Node"')" 1
}
verify() { has 'No errors' llvm-dwarfdump-22 --verify --debug-names "$1"; }

all_flags=(-fdebug-types-section)
[ "$TARGET" = riscv64 ] || all_flags+=(-gsplit-dwarf '-gsplit-dwarf -fdebug-types-section')
[ "$WORD" = 4 ] || all_flags+=('-gdwarf64 -fdebug-types-section')
for flags in "${all_flags[@]}" -gz=zlib; do
  # shellcheck disable=SC2086
  compile $flags main.cc shapes.cc
  check
  verify prog
done
has 'DW_TAG_variable' llvm-dwarfdump-22 --find=Größe prog
same "$(llvm-dwarfdump-22 --find=Node prog | count DW_TAG_variable)" 2
link -Wl,--debug-names,--threads=1 -o alone
cmp prog alone
link -Wl,--debug-names,--no-debug-names -o unmerged
cmp plain unmerged

link -Wl,--debug-names,--separate-debug-file,--compress-debug-sections=zlib -o apart
same "$(entries apart.dbg)" "$(entries prog)"
link -Wl,--debug-names,--emit-relocs -o emitted
lacks 'rela?\.debug_names' readelf -SW emitted
verify emitted
link -Wl,--debug-names,-S -o stripped
lacks '\.debug_' readelf -SW stripped

# An object has no index, and an object from `ld -r` has more units than one byte can number.
echo 'int plain(void) { return 1; }' | object plain -g
echo 'static int counter; __attribute__((used)) static int next(void) { return counter++; }' > part.c
compile part.c
mapfile -t parts < <(printf 'part.o\n%.0s' {1..300})
weld -r "${parts[@]}" -o parts.o
check plain.o parts.o
verify prog
refused '--debug-names cannot be combined with -r' weld -r --debug-names part.o

clang-22 -g -gpubnames -fstandalone-debug -flto=thin --ld-path="$LD_DIR/ld" main.cc shapes.cc -Wl,--debug-names -o lto
same "$(indexes lto)" 1
verify lto

# index HEADER ABBREVIATION ENTRIES makes an index of one name that has no hash table.
index() {
  assemble index <<END
.section .debug_str,"MS",%progbits,1
name: .asciz "Node"
.section .debug_info
unit: .4byte 8; .2byte 5; .byte 1, 8; .4byte 0
.section .debug_names
.4byte 3f - 0f; 0: .4byte $1, 0, 0, 0, 1, 2f - 1f, 0, unit, name, 0
1: .byte 1, 0x34, $2, 0, 0, 0
2: .byte $3
3:
END
}
index '5, 1' '3, 0x11' '1, 12, 0'
check index.o
for damage in 'version 4;4, 1;3, 0x11;1, 12, 0' 'cut short;5, 99;3, 0x11;1, 12, 0' 'of form 0x8;5, 1;3, 8;1, 0, 0' \
  'undefined abbreviation 2;5, 1;3, 0x11;2, 12, 0' 'outside the entry pool;5, 1;3, 0x11;1, 12' \
  'does not list;5, 1;1, 0x0b;1, 1, 0' 'parent is not an entry;5, 1;4, 0x11;1, 1, 0'; do
  IFS=';' read -r message header abbreviation series <<< "$damage"
  index "$header" "$abbreviation" "$series"
  refused "index.o:\(.debug_names\+0x0\): .*$message" link index.o -Wl,--debug-names -o damaged
done
