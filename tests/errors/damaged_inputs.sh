# With random bytes changed, an input links or is refused with a message, and never crashes weld.
cat > a.cc <<'EOF'
extern "C" int outside(const char *);
thread_local int t;
template <class T> T twice(T n) { static T sum; return sum += n; }
int (*pointer)(const char *) = outside;
int f() { try { return outside("text") + twice(t); } catch (int) { return 0; } }
EOF
declare -A protection=([aarch64]=-mbranch-protection=standard [armhf]=-mthumb [riscv64]=-mrelax)
g++ -g -O1 -fPIC -fno-inline "${protection[$TARGET]:--fcf-protection}" -ffunction-sections -c a.cc
archive a a.o
echo 'V1 { *; };' > map
weld -m "$EMULATION" -shared a.o --version-script map -soname liba.so -z noseparate-code -S -o liba.so
echo '.dc.a _Z1fv' | sed 's/^/.data;/' | assemble user
gcc -O2 "${tests:?}/errors/damage.c" -o damage

link() (
  ulimit -f 100000
  weld -m "$EMULATION" -shared --eh-frame-hdr --gc-sections user.o damaged -o out
)
set +x
for file in a.o liba.a liba.so; do
  for seed in $(seq "${ROUNDS:-100}"); do
    ./damage "$seed" < $file > damaged
    survives "$file with seed $seed" link
  done
done
