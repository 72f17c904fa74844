# Alignments far above a page hold at run time, for data, code and thread-local variables.
cat > main.c <<'EOF'
#define ALIGNED __attribute__((aligned(1 << 16)))
ALIGNED int data = 1, zeros;
ALIGNED const int constant = 1;
ALIGNED int *const relocated = &data;
_Thread_local char first = 1;
__attribute__((aligned(1 << 13))) _Thread_local int thread_zeros;
ALIGNED void code(void) {}
void *volatile all[] = {&data, &zeros, (void *)&constant, (void *)&relocated, code};
int main(void) {
#ifdef __thumb__
  all[4]--;
#endif
  for (int i = 0; i < 5; i++) if ((long)all[i] % (1 << 16)) return i + 1;
  all[0] = &thread_zeros;
  return (long)all[0] % (1 << 13) || thread_zeros || first != 1 || *relocated != 1;
}
EOF
for kind in -pie -no-pie -static; do
  cc $kind main.c -o prog
  ./prog
done
strip prog
./prog

echo '__attribute__((aligned(1 << 16))) _Thread_local int only; int main(void) { return only; }' > zeros.c
for kind in "${KINDS[@]}"; do
  cc "$kind" zeros.c -o prog
  ./prog
done
