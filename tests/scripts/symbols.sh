# What a script's symbols take from the inputs, what they keep alive, and where the program starts.
entry_of() { echo $(($(readelf -h "$1" | sed -n 's/.*Entry point address: *//p'))); }
layout='SECTIONS { .text 0x10000 : { *(.text .text.*) } }'

# An assignment may start from an object's value, and DEFINED sees that too.
assemble a <<'EOF'
.globl _start, limit, table
.weak optional
limit = 0x100
_start: optional: .zero 4
.section .data.table,"aw"
table: .zero 16
EOF
cat > adjust.ld <<'EOF'
old = limit; ASSERT(limit == 0x100, "changed too soon");
limit = limit + 8; limit += 1;
had = DEFINED(optional); optional = 5;
SECTIONS { .text 0x10000 : { *(.text) } .data 0x20000 : { *(.data.*) } }
table = table + 4;
EOF
weld --gc-sections -T adjust.ld a.o -o image
same "$(address_of limit image) $(address_of had image) $(address_of table image)" "$((0x109)) 1 $((0x20004))"
same "$(address_of old image)" $((0x100))

# An alias of a library's variable is the program's copy.
echo 'int level = 6;' | library level
object main -fno-pic <<'EOF'
extern int level, old_level;
int main(void) { level++; return old_level; }
EOF
echo 'old_level = level;' > alias.ld
cc -no-pie main.o -L. -llevel alias.ld -o prog
exits 7 ./prog

# A section that is not made defines nothing, and its twin that is made does.
printf '.globl _start\n_start: .zero 4\n.section .tab,"aw"\n.dc.a tab_start\n' | assemble tab
for assignment in 'tab_start = .;' 'PROVIDE(tab_start = .);'; do
  read_only=".tab 0x20000 : ONLY_IF_RO { $assignment *(.tab) }"
  echo "$layout SECTIONS { $read_only }" > unmet.ld
  refused 'undefined symbol: tab_start' weld -T unmet.ld tab.o -o image
  echo "$layout SECTIONS { $read_only .tab 0x30000 : ONLY_IF_RW { $assignment *(.tab) } }" > twins.ld
  weld -T twins.ld tab.o -o image
  same "$(address_of tab_start image)" $((0x30000))
done

# A PROVIDE keeps its operands, and takes them from an archive, only if it takes effect.
echo 'void fallback(void) {}' | object fallback -ffunction-sections
archive fallback fallback.o
echo 'void timer(void); void _start(void) { timer(); }' | object user -fno-pic
echo 'void timer(void) {}' | object timer
echo "$layout PROVIDE(handler = fallback); PROVIDE(timer = handler); PROVIDE(unused = fallback);" > provide.ld
for source in fallback.o libfallback.a; do
  weld --gc-sections -T provide.ld user.o timer.o $source -o image
  lacks 'fallback|handler' nm image
  weld --gc-sections -T provide.ld user.o $source -o image
  same "$(address_of timer image)" "$(address_of fallback image)"
done
echo 'void timer(void) __attribute__((weak)); void *_start = timer;' | object weak_user -fno-pic
weld -T provide.ld weak_user.o libfallback.a -o image
same "$(address_of timer image)" "$(address_of fallback image)"

# A table whose bounds the script provides is still kept for the code that walks it.
printf '.globl _start\n_start: .dc.a __start_hooks\n.section hooks,"a"\nhook: .long 1\n' | assemble hooks
echo "$layout SECTIONS { .rodata : { PROVIDE(__start_hooks = .); *(hooks) } }" > bounds.ld
weld --gc-sections -T bounds.ld hooks.o -o image
same "$(address_of hook image)" "$(address_of __start_hooks image)"

# With no ENTRY, the program starts at `start`, or else `_start`, or else quietly at .text.
echo "$layout" > rom.ld
for name in first start _start; do
  printf '.section .text.%s,"ax"\n.globl %s\n%s: .zero 4\n' $name $name $name | assemble $name
done
weld --fatal-warnings -T rom.ld first.o -o image
same "$(entry_of image)" $((0x10000))
weld --fatal-warnings -T rom.ld first.o _start.o -o image
same "$(entry_of image)" $((0x10004))
weld --fatal-warnings -T rom.ld first.o _start.o start.o -o image
same "$(entry_of image)" $((0x10008))
weld --fatal-warnings --gc-sections -T rom.ld first.o start.o -o image
same "$(entry_of image)" "$(address_of start image)"
refused 'cannot find entry symbol reset' weld --fatal-warnings -T rom.ld -e reset first.o -o image
weld -shared -T bounds.ld hooks.o -z notext -o libhooks.so
has 'PROTECTED .* __start_hooks' readelf --dyn-syms -W libhooks.so
