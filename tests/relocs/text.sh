# A pointer in a read-only section works, with a warning, unless -z text forbids it.
# Targets: x86_64
assemble main <<'EOF'
.globl main; main: movabs $datum, %rax; mov (%rax), %eax; ret
.data; datum: .long 3
EOF
cc main.o -o prog 2> warnings
has 'warning: main.o has relocations in read-only sections' cat warnings
has TEXTREL readelf -d prog
exits 3 ./prog
refused 'main.o.*read-only section' cc main.o -Wl,-z,text

# Each slice of a large section counts its own.
assemble many <<'EOF'
.globl main; main: xor %ecx, %ecx
.rept 20000; movabs $datum, %rax; add (%rax), %ecx; .nops 70; .endr
mov %ecx, %eax; sub $60000 - 7, %eax; ret
.data; datum: .long 3
EOF
cc many.o -o prog 2> warnings
same "$(count 'warning: many.o' warnings)" 1
exits 7 ./prog
