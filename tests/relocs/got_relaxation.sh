# Loads, calls and jumps through the GOT become direct where the symbol is bound in the output.
# Targets: x86_64
assemble uses <<'EOF'
.globl get, datum, helper
.type get, @function; .type helper, @function
get: call *helper@GOTPCREL(%rip); mov datum@GOTPCREL(%rip), %r9; add (%r9), %eax
  mov absent@GOTPCREL(%rip), %rdx; add %edx, %eax; jmp *finish@GOTPCREL(%rip)
.size get, . - get
helper: mov $30, %eax
finish: ret
.weak absent
.data; datum: .long 12
EOF
echo 'int get(void); int main(void) { return get(); }' | object main
for kind in "${KINDS[@]}"; do
  cc "$kind" main.o uses.o -o prog
  exits 42 ./prog
  has 'lea .*<datum>' code_of get prog
  lacks '(call|jmp) +\*' code_of get prog
  cc "$kind" main.o uses.o -Wl,--no-relax -o prog
  exits 42 ./prog
  lacks 'lea ' code_of get prog
done
cc -shared uses.o -o libx.so
has 'call +\*' code_of get libx.so
cc main.o -L. -lx -o prog
exits 42 ./prog
