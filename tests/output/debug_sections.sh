# Debug information can be compressed, indexed, split and set aside, and gdb still reads it.
cat > shapes.cc <<'EOF'
#include <string>
namespace shapes {
enum Colour { RED, GREEN };
struct Square { int side; enum Corner { ROUND } corner; int area() const; };
int Square::area() const { return side * side; }
int count = 3;
}
static int helper() { return std::string("x").size(); }
int work() { return shapes::Square{2}.area() + helper(); }
EOF
echo 'int work(); int main() { return work() != 5; }' > main.cc
# Each question is put to a gdb of its own, so that no answer comes from what an earlier one read.
check() {
  ./prog
  has 'Line 5 of "shapes.cc"' gdb -batch -nx -ex 'info line shapes::Square::area' prog
  has '= 3' gdb -batch -nx -ex 'print shapes::count' prog
  has 'int side' gdb -batch -nx -ex 'ptype shapes::Square' prog
  has 'Line 8 of' gdb -batch -nx -ex "info line *$(address_of _ZL6helperv prog) + 0x0" prog
}
g++ -g -c shapes.cc main.cc
cxx shapes.o main.o -o plain
objcopy --dump-section .debug_info=expected plain /dev/null
comment_offset() { readelf -SW "$1" | grep -oE '\.comment +\w+ +\w+ \w+'; }
for method in zlib zlib-gnu zstd; do
  cxx shapes.o main.o -Wl,--compress-debug-sections=$method -o prog
  [ "$(stat -c %s prog)" -lt "$(stat -c %s plain)" ]
  same "$(comment_offset prog)" "$(comment_offset plain)"
  objcopy --decompress-debug-sections prog expanded
  objcopy --dump-section .debug_info=actual expanded
  cmp expected actual
done

for flags in -g '-g -gdwarf-4 -fdebug-types-section' '-g -gsplit-dwarf'; do
  # shellcheck disable=SC2086
  g++ $flags -c shapes.cc main.cc
  cxx shapes.o main.o -Wl,--gdb-index -o prog
  has 'gdb_index: version 8' gdb -batch -nx -ex 'maint print objfiles' prog
  has ' shapes::Square:' readelf --debug-dump=gdb_index prog
  # With split DWARF the names are the compiler's own list, which has no nested types.
  [[ $flags = *split* ]] || for name in Corner ROUND; do has " shapes::Square::$name:" readelf --debug-dump=gdb_index prog; done
  lacks '\] (Square|Corner|ROUND):' readelf --debug-dump=gdb_index prog
  check
done

# The index replaces the lists of public names, however they arrive.
names_in() { readelf --debug-dump=gdb_index "$1" | sed -n '/^Symbol table/,$s/^\[ *[0-9]*\]//p' | sort; }
g++ -g -ggnu-pubnames -c shapes.cc main.cc
cxx shapes.o main.o -Wl,--gdb-index -o prog
lacks 'gnu_pub' readelf -SW prog
has ' main: 1 \[global, function\]' names_in prog
check
names_in prog > expected
weld -r shapes.o main.o -o both.o
g++ -g -ggnu-pubnames -gz -c shapes.cc -o packed.o
for inputs in both.o 'packed.o main.o'; do
  # shellcheck disable=SC2086
  cxx $inputs -Wl,--gdb-index,--gc-sections -o prog
  names_in prog | cmp - expected
done
if [ "$(readelf -h prog | count ELF64)" = 1 ]; then
  g++ -g -ggnu-pubnames -gdwarf64 -c shapes.cc -o wide.o
  cxx wide.o main.o -Wl,--gdb-index -o prog
  names_in prog | cmp - expected
fi

# A large output gets its index in place, over a longer file and a shorter one. A pipe has no place.
echo '.data; .fill 3000000, 1, 7' | assemble filler
for option in -O1 --emit-relocs; do
  cxx shapes.o main.o filler.o -Wl,--gdb-index,$option -o /dev/stdout | cat > expected
  for size in 2000000 5000000; do
    head -c $size /dev/urandom > prog
    cxx shapes.o main.o filler.o -Wl,--gdb-index,$option -o prog
    cmp prog expected
  done
  check
done

g++ -g -c shapes.cc main.cc
cxx shapes.o main.o -Wl,--separate-debug-file,--gdb-index,--compress-debug-sections=zlib -o prog
lacks '\.debug_' readelf -SW prog
well_formed prog
[ -s prog.dbg ]
check

# Larger than one shard.
python3 -c 'print(".section .debug_loc\n" + "".join(f".quad {i * i}\n" for i in range(300000)))' | assemble large
for method in zlib zstd; do
  weld -r large.o --compress-debug-sections=$method -o small.o
  weld -r small.o -o again.o
  weld -r large.o -o plain.o
  cmp again.o plain.o
done

size_with() { weld -r large.o --compress-debug-sections="$1" -o small.o && stat -c %s small.o; }
for levels in 'zlib:0 zlib:1' 'zstd:1 zstd:9'; do
  [ "$(size_with "${levels% *}")" -gt "$(size_with "${levels#* }")" ]
  objcopy --dump-section .debug_loc=expected plain.o /dev/null
  objcopy --decompress-debug-sections small.o expanded
  objcopy --dump-section .debug_loc=actual expanded
  cmp expected actual
done
refused "zlib needs a level from 0 to 9, not '10'" weld -r large.o --compress-debug-sections=zlib:10
refused "zstd needs a level from 1 to 22, not '0'" weld -r large.o --compress-debug-sections=zstd:0

# -r keeps one copy of each debug string, and the result still links to the same program.
g++ -g -c shapes.cc main.cc
weld -r shapes.o main.o -o both.o
same "$(readelf -p .debug_str both.o | count '\] +work$')" 1
cxx both.o -o prog
check
