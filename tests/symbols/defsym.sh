# --defsym makes aliases, which move with the program, and numbers, which do not.
object main -fPIC <<'EOF'
int table[4] = {1, 2, 3, 4};
__thread int local = 5;
int function(void) { return 6; }
extern int third, alias(void);
extern __thread int other;
extern char number[], distance[];
int main(void) { return !(third == 3 && other == 5 && alias() == 6 && (long)number == 4096 && (long)distance == 8); }
EOF
definitions=(-Xlinker --defsym='distance = third - table' '-Wl,--defsym=third=table+8,--defsym=other=local,--defsym=alias=function,--defsym=number=4K')
for kind in "${KINDS[@]}"; do
  cc "$kind" main.o "${definitions[@]}" -o prog
  ./prog
done
has 'FUNC .* alias$' readelf -sW prog
refused '--defsym:1:3: undefined symbol: nowhere' cc main.o "${definitions[@]}" -Wl,--defsym=x=nowhere
refused 'puts is in a shared library' cc main.o "${definitions[@]}" -Wl,--defsym=x=puts
refused 'expected SYMBOL=EXPRESSION' weld main.o --defsym=x
