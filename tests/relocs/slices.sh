# Threads share a large non-alloc section, even if one relocation lies inside another's field.
# Targets: x86_64
for inside in 15 8191; do
  assemble table <<EOF
.globl _start; _start: nop
.section .debug_addr
.rept $inside; .quad _start; .endr
field: .quad _start + 0x1100000000; .reloc field + 4, R_X86_64_NONE
.rept 20000; .quad _start; .endr
EOF
  # Only sorted relocations are sliced, and the assembler may put a .reloc out of order.
  python3 - <<'EOF'
import re, struct, subprocess
headers = subprocess.check_output(["readelf", "-SW", "table.o"], text=True)
offset, size = (int(n, 16) for n in re.search(r"\.rela\.debug_addr +RELA +\w+ (\w+) (\w+)", headers).groups())
data = bytearray(open("table.o", "rb").read())
relocs = sorted(struct.iter_unpack("<3Q", data[offset : offset + size]))
data[offset : offset + size] = b"".join(struct.pack("<3Q", *reloc) for reloc in relocs)
open("table.o", "wb").write(data)
EOF
  for linker in weld ld.bfd; do
    $linker -Ttext=0x1000 table.o -o prog
    objcopy --dump-section .debug_addr="$linker.bin" prog /dev/null
  done
  cmp weld.bin ld.bfd.bin
done

# A section has one error, however many slices it has.
assemble absolute <<'EOF'
.globl _start; _start: .rept 40000; mov $datum, %eax; .nops 70; .endr
.data; datum: .long 3
EOF
refused 'absolute.o:\(.text\+0x1\).*recompile with -fPIE' weld -pie absolute.o
same "$(count 'error:' errors)" 1

# The threads that share a section all record what they relax in the same list.
assemble loads <<'EOF'
.globl _start; _start: .rept 40000; mov datum@GOTPCREL(%rip), %rax; .nops 70; .endr
.data; datum: .long 3
EOF
weld --emit-relocs loads.o -o prog
same "$(readelf -rW prog | count R_X86_64_PC32)" 40000
