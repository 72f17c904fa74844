# In the medium and large models, data may pass 2 GiB.
# Targets: x86_64
cat > main.c <<'EOF'
#include <stdio.h>
char before[3L << 30], initialised[100000] = {1};
const char constant[100000] = {2};
int small = 3;
int main(void) {
  before[sizeof before - 1] = 4;
  printf("%d\n", before[sizeof before - 1] + initialised[0] + *(volatile char *)constant + small);
}
EOF
for flags in '-mcmodel=medium -fPIC -pie' '-mcmodel=medium -fcommon -fno-pie -no-pie'; do
  read -ra flags <<< "$flags"
  cc "${flags[@]}" main.c -o prog
  same "$(./prog)" 10
  [ "$(stat -c %s prog)" -lt 5000000 ]
done
sed -i 's/3L << 30/1000/' main.c
cc -mcmodel=large -fPIC main.c -o prog
same "$(./prog)" 10
