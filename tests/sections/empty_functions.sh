# The unwind record of a function with no code must not hide that of the function at its address.
cat > empty.s <<'EOF'
.section .text.unlikely,"ax"
never: .cfi_startproc
.cfi_endproc
EOF
assemble empty < empty.s
cat > main.cc <<'EOF'
extern "C" void raise_it();
__attribute__((section(".text.startup"))) int main() { try { raise_it(); } catch (int n) { return n; } return 2; }
EOF
echo 'extern "C" void raise_it() { throw 7; }' > raise.cc
g++ -c -falign-functions=1 main.cc raise.cc
weld -r raise.o empty.o -o joined.o
for kind in "${KINDS[@]}"; do
  for files in 'main.o raise.o empty.o' 'empty.o main.o raise.o' 'main.o joined.o'; do
    read -ra objects <<< "$files"
    cxx "$kind" "${objects[@]}" -o prog
    exits 7 ./prog
  done
done
cxx main.o raise.o empty.o -o prog
readelf --debug-dump=frames prog > frames
has 'FDE' cat frames
lacks 'pc=([0-9a-f]+)\.\.\1$' cat frames
