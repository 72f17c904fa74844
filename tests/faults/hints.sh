# Whatever happens in the search for a hint, the error is reported.
# Targets: x86_64
# A sanitized build finds hints in its own process, and needs terabytes of address space.
if is_sanitized; then skip 'a sanitized weld finds its hints in its own process'; fi
echo 'int absent(void); int absent2(void) { return absent(); }' | object user -g
mkdir libs
echo 'int absent(void) { return 1; }' | library holder
mv libholder.so libs/libwith_the_longest_name.so
link_user() { timeout 100 "$WELD" -nostdlib -Llibs user.o -e absent2; }
capped() (ulimit -v "$1"; exec 9>&-; link_user)

# Ten times as many bytes of libraries as may be mapped, one that is too large by itself, and some
# that are no libraries.
echo 'int other;' | library other
for n in $(seq 40); do cp libother.so "libs/lib$n.so" && truncate -s 100M "libs/lib$n.so"; done
cp libother.so libs/libvast.so && truncate -s 8G libs/libvast.so
head -c 5000 libother.so > libs/libcut.so
printf '!<arch>\n/               0           0     0     0       99999     `\n' > libs/libcut.a
mkfifo libs/libpipe.so
ln -s nowhere libs/libgone.so
ln -s /dev/zero libs/libzero.a
echo 'INPUT(libpipe.so)' > libs/libscript.so
refused 'add -lwith_the_longest_name' capped 400000

# Once there is room to find the error, there is room to report it.
is_found=no
for size in $(seq 20000 1500 140000); do
  refused 'undefined symbol: absent|out of memory' capped "$size"
  if grep -q 'undefined symbol' errors; then is_found=yes; else same $is_found no; fi
done
same $is_found yes

# A library is cut short once it is mapped, or libdw fails.
gcc -D_GNU_SOURCE -shared -fPIC -xc - -o saboteur.so <<'EOF'
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static int wants(const char *fault) { return strcmp(getenv("FAULT"), fault) == 0; }
int close(int fd) {
  if (wants("cut") && lseek(fd, 0, SEEK_END) == 100 << 20)
    truncate("libs/lib1.so", 0);
  return ((int (*)(int))dlsym(RTLD_NEXT, "close"))(fd);
}
void *elf_begin() {
  if (wants("exit"))
    exit(0);
  if (wants("hang"))
    pause();
  if (wants("crash"))
    abort();
  return NULL;
}
EOF
sabotaged() { FAULT=$1 LD_PRELOAD=./saboteur.so link_user; }
for fault in exit crash hang; do
  refused 'undefined symbol: absent' sabotaged $fault
  has 'in absent2$' cat errors
  has 'add -lwith_the_longest_name' cat errors
done
refused 'did you mean absent2' sabotaged cut

if strace -o /dev/null true; then
  refused 'undefined symbol: absent' strace -o /dev/null -e inject=clone:error=EAGAIN "$WELD" user.o -e absent2
fi
