# The unwind table has a record for each function that is kept and no other, equal CIEs are shared,
# and the index is sorted.
for name in a b; do
  cat > $name.cc <<EOF
__attribute__((noinline)) inline int both() { return 1; }
extern "C" int ${name}_used() { return both(); }
extern "C" int ${name}_unused() { return 2; }
EOF
done
if [ "$TARGET" = armhf ]; then # Its compilers describe frames only for debuggers, unless told.
  for name in a b; do
    g++ -g -fno-pie -ffunction-sections -S $name.cc -o - | sed 's/\.cfi_sections.*/.cfi_sections .eh_frame/' | assemble $name
  done
else
  g++ -fno-pie -ffunction-sections -c a.cc b.cc
fi
weld -e a_used -u b_used --gc-sections --eh-frame-hdr a.o b.o -o prog
readelf -wf prog > frames
same "$(grep -c ' CIE$' frames)" 1
starts=$(sed -n 's/.* FDE .*pc=\(.*\)\.\..*/\1/p' frames | sort)
same "$starts" "$(nm prog | awk '/_used|both/ { print $1 }' | sort)"
eu-readelf --debug-dump=frames prog | sed -n 's/.*(offset: *\(0x[0-9a-f]*\)) -> .*/\1/p' > index
same "$(wc -l < index)" 3
sort -c index

# An FDE whose address is a pointer needs the loader's help, which .eh_frame cannot have.
assemble absolute <<'EOF'
.globl f
f: here: nop
.section .eh_frame,"a"
cie: .long 12, 0; .byte 1, 0, 1, 0x78, 16, 0, 0, 0
.long 2f - 1f
1: .long 1b - cie; .dc.a here, 1
2:
EOF
refused 'absolute.o.*eh_frame.*read-only section' weld -shared absolute.o -o never
