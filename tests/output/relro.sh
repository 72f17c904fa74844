# Relocated constants become read-only, and the data after them stays writable.
cat > main.c <<'EOF'
int target, after = 1;
int *const pointer = &target;
int main(int argc, char **argv) {
  after = 0;
  if (argc > 1) *(int *volatile *)&pointer = 0;
  return after;
}
EOF
for flags in -pie "${KINDS[@]:3}" '-pie -Wl,-z,now' '-pie -Wl,-z,max-page-size=0x10000' '-pie -Wl,-z,noseparate-code'; do
  read -ra flags <<< "$flags"
  cc -fPIE "${flags[@]}" main.c -o prog
  ./prog
  exits 139 ./prog write
done
cc -fPIE main.c -Wl,-z,norelro -o prog
./prog write
