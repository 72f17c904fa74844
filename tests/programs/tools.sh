# The tools that read or rewrite programs accept weld's, and eu-elflint finds nothing new in them.
cat > lib.cc <<'EOF'
#include <stdexcept>
thread_local int calls;
int limit = 3;
int check(int n) { if (n + ++calls > limit) throw std::range_error("large"); return n; }
EOF
echo 'extern int limit; int check(int); int main() { try { return check(limit); } catch (...) { return check(1); } }' > main.cc
g++ -g -fPIC -c lib.cc
g++ -g -c main.cc
complaints() { complaints_about "$1" | sed -E 's/\[ *[0-9]+\]|[0-9]+|\([^)]*\)//g' | sort -u; }
for link in '-shared lib.o' '-pie main.o ./libx.so' '-no-pie -z now main.o ./libx.so' '-static main.o lib.o' '-static-pie main.o lib.o'; do
  read -ra words <<< "$link"
  [[ " -shared ${KINDS[*]} " == *" ${words[0]} "* ]] || continue
  cxx "${words[@]}" -o prog
  g++ -fuse-ld=bfd "${words[@]}" -o theirs
  # eu-elflint wants a static program's relocations to name .symtab, which llvm-strip then refuses.
  excused='^$'
  [ "${words[0]}" != -static ] || excused='\.plt.: relocation : invalid symbol index'
  for file in prog theirs; do complaints $file > $file.complaints; done
  same "$(comm -23 prog.complaints theirs.complaints | sed "/$excused/d")" ''
  [[ $link != -shared* ]] || { mv prog libx.so; continue; }
  same "$(strip prog -o stripped 2>&1)" ''
  exits 1 ./stripped
  same "$(objcopy --add-section .extra=main.cc prog copied 2>&1)" ''
  exits 1 ./copied
  [[ $link != -static* ]] || continue
  patchelf --set-rpath "/$(printf 'long%.0s' {1..2000})" prog --output patched
  patchelf --add-needed libm.so.6 patched
  exits 1 ./patched
done
cxx main.o ./libx.so -o prog
has '#1 .* in check .* at lib.cc:4' debug prog 'catch throw' backtrace
[ -z "${EMULATOR:-}" ] || skip 'Valgrind cannot run programs for another processor'
exits 1 valgrind -q --error-exitcode=9 ./prog
