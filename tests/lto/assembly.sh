# What top-level assembly defines is found in an archive, and what it uses survives.
cat > asm.c <<'EOF'
__asm__(".data\n.globl from_asm\nfrom_asm: .long 7\n.text");
EOF
echo 'int second(void) { return 20; } __asm__(".symver second, versioned@@V2");' > version.c
echo 'int from_asm = 1; int versioned(void) { return 0; }' | object fallback
echo 'extern int from_asm; int versioned(void); int main(void) { return from_asm + versioned(); }' > main.c
archive fallback fallback.o
for mode in "${LTO_MODES[@]}"; do
  use_lto "$mode"
  lto_cc -c asm.c version.c main.c
  lto_archive first asm.o version.o
  lto_cc main.o libfirst.a libfallback.a -o prog
  exits 27 ./prog
done
