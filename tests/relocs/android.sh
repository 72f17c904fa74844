# Android's packed form of .rela.dyn holds the same relocations as the plain one, and a program that
# applies them runs.
llvm_readelf() { "$(clang-22 -print-prog-name=llvm-readelf)" "$@"; }
relocs() { llvm_readelf -r "$1" | grep ' R_' | cut -c "$columns" | sed 's/ *$//' | sort; }
tags() { llvm_readelf -d "$1" | grep -oE '\((ANDROID_)?REL[A-Z]*\)' | tr -d '()' | xargs; }
REL=${REL^^} columns=1-
[ "$REL" = RELA ] || columns=1-18 # llvm-readelf makes up addends for a packed table.

# table NAME VALUE... prints an array in which runs of random lengths repeat one of the values.
RANDOM=5
table() {
  local values=("${@:2}") value n
  printf 'char *%s[] = {' "$1"
  for _ in {1..80}; do
    value=${values[RANDOM % ${#values[@]}]}
    for ((n = RANDOM % 3 ? 1 : RANDOM % 24; n > 0; n--)); do printf '%s,' "${value/N/$((RANDOM % 999))}"; done
  done
  echo '};'
}

{
  echo 'static char own[999]; extern char a[], b[], c[], copied[]; extern __thread int t; void f(void);'
  echo 'int get(void) { f(); return t + *c; } int twin(void) { f(); return t + *c; }'
  table mixed 0 own 'own + N' 'own + N' a 'a + 16' 'b - N' '(char *)twin'
  echo '__asm__(".text; .balign 8; .dc.a a + 1, own + 2");'
} | object mixed -fPIC -O1 -w -ffunction-sections
echo 'char a[1], b[1], c[1], copied[9]; __thread int t; void f(void) {} void __tls_get_addr(void) {}' | library data
echo 'extern char copied[]; char *_start(void) { return copied; }' | object copier -fno-pic
echo 'SECTIONS { .text 0x40000 : { *(.text*) } .data 0x60000 : { *(.data*) *(.got*) *(.bss) } }' > orphans.ld

# The code is at a fixed address, so that the size of the table moves nothing.
for options in -shared '-pie --icf=all --emit-relocs' '--image-base=0 copier.o' '-shared -T orphans.ld'; do
  read -ra words <<< "$options -e 0 -z notext --section-start=.plt=0x30000 mixed.o libdata.so"
  weld "${words[@]}" -o plain
  weld "${words[@]}" --pack-dyn-relocs=android -o packed
  same "$(relocs packed)" "$(relocs plain)"
  same "$(tags packed)" "ANDROID_$REL ANDROID_${REL}SZ ${REL}ENT"
  has " ANDROID_$REL " llvm_readelf -S packed
done
weld -shared -z notext mixed.o --pack-dyn-relocs=android+relr --pack-dyn-relocs=none -o plain
lacks ANDROID llvm_readelf -dS plain

# Here the table's size moves every address that it holds.
{
  echo 'static char own[999];'
  table pointers 0 own 'own + N' | tee pointers
  sed 's/char \*pointers/static const short offsets/; s/\([{,]\)0,/\1-1,/g; s/,0,/,-1,/g; s/own/0/g' pointers
  cat <<'EOF'
struct __attribute__((packed, aligned(8))) { char c, *p; } odd = {1, own};
static int seven(void) { return 7; }
static void *resolve(void) { return seven; }
static int chosen(void) __attribute__((ifunc("resolve")));
int run(void) {
  for (unsigned i = 0; i < sizeof offsets / sizeof *offsets; i++)
    if (pointers[i] != (offsets[i] < 0 ? 0 : own + offsets[i])) return 1;
  return odd.p == own ? chosen() : 2;
}
EOF
} | object run -fPIC
object relocate -fPIE -O1 < "${tests:?}/relocs/self_relocate.c"
case $TARGET in
  x86_64) leave="mov %eax, %edi; mov \$60, %eax; syscall" ;;
  i386) leave="mov %eax, %ebx; mov \$1, %eax; int \$0x80" ;;
  aarch64) leave='mov x8, 93; svc 0' ;;
  armhf) leave='mov r7, #1; svc 0' ;;
  riscv64) leave='li a7, 93; ecall' ;;
esac
echo ".globl _start; _start: $CALL start; $leave" | assemble start
link() { weld -pie --no-dynamic-linker -z noseparate-code start.o relocate.o run.o -o prog "$@"; }
link --pack-dyn-relocs=android
exits 7 ./prog
size=$(llvm_readelf -d prog | awk '/ANDROID_RELA?SZ/ { print $3 }')
[ "$size" -lt $((3 * $(relocs prog | wc -l))) ]
link --pack-dyn-relocs=android+relr
exits 7 ./prog
same "$(tags prog)" "ANDROID_$REL ANDROID_${REL}SZ ${REL}ENT RELR RELRSZ RELRENT"
link --pack-dyn-relocs=android+relr --use-android-relr-tags
exits 7 ./prog
same "$(tags prog)" "ANDROID_$REL ANDROID_${REL}SZ ${REL}ENT ANDROID_RELR ANDROID_RELRSZ ANDROID_RELRENT"
has ' ANDROID_RELR ' llvm_readelf -S prog

# A value that does not fit is reported once, although the section is relocated several times.
echo '.data; .dc.a .; .long far - .; .section .far, "aw"; far: .byte 0' | assemble overflow
if [ "$WORD" = 8 ] && [ "$TARGET" != riscv64 ]; then
  refused 'out of range' weld -shared --section-start=.far=0x200000000 --pack-dyn-relocs=android overflow.o
  same "$(count error errors)" 1
fi

# Outputs without dynamic relocations are unchanged.
for kind in -static -r; do
  echo '.globl _start; _start: nop; .data; .dc.a _start' | assemble fixed
  weld $kind fixed.o -o plain
  weld $kind fixed.o --pack-dyn-relocs=android+relr -o packed
  cmp plain packed
done

# Clang chooses the packing by Android's version.
declare -A platforms=([i386]=i686-linux-android [armhf]=armv7a-linux-androideabi)
for version in 23 29 35; do
  echo 'static int x; int *p = &x;' |
    clang-22 --target="${platforms[$TARGET]:-$TARGET-linux-android}$version" --ld-path="$LD_DIR/ld" -fPIC -nostdlib -shared -xc - -o lib.so
  has _RELATIVE\|RELR llvm_readelf -rS lib.so
done
