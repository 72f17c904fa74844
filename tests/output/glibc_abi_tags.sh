# Code that relies on a mended part of glibc's TLS support needs the version that stands for it.
# Targets: x86_64 i386

# stand_in_libc FILE SONAME VERSIONS
stand_in_libc() {
  echo "GLIBC_2.0 { global: *; }; $3" > versions
  weld -shared libc.o -soname "$2" --version-script=versions -o "$1"
}
# tags ARGUMENT... links, and prints the tags that the output needs.
tags() {
  weld "$@" -o out
  readelf -VW out | sed -n 's/.*Name: GLIBC_ABI_\([A-Z0-9_]*\) .*/\1/p' | xargs
}
echo 'void stub(void) {} void __tls_get_addr(void) {} void ___tls_get_addr(void) {}' | object libc -fPIC
stand_in_libc old.so libc.so.6 ''
stand_in_libc new.so libc.so.6 'GLIBC_ABI_GNU_TLS {}; GLIBC_ABI_GNU2_TLS {};'
stand_in_libc other.so libother.so.6 'GLIBC_ABI_GNU_TLS {}; GLIBC_ABI_GNU2_TLS {};'
echo 'void stub(void); void _start(void) { stub(); }' | object start -fPIC
for dialect in gnu gnu2; do
  echo '__thread int t; int f(void) { return t; }' | object $dialect -fPIC -mtls-dialect=$dialect
done

same "$(tags -shared start.o gnu2.o new.so)" GNU2_TLS
same "$(tags -shared start.o gnu2.o new.so --no-gnu2-tls-tag)" ''
same "$(tags -shared start.o gnu2.o old.so)" ''
same "$(tags -shared start.o gnu2.o old.so --gnu2-tls-tag)" GNU2_TLS
same "$(tags -shared start.o gnu2.o other.so --gnu2-tls-tag)" ''
same "$(tags -shared start.o new.so --gnu2-tls-tag --gnu-tls-tag)" ''
same "$(tags -shared gnu2.o new.so)" '' # It needs no other version.
same "$(tags -pie start.o gnu2.o new.so)" '' # The descriptor is relaxed away.

expected=
[ "$TARGET" != i386 ] || expected=GNU_TLS
same "$(tags -shared start.o gnu.o new.so)" "$expected"
same "$(tags -pie start.o gnu.o new.so)" "$expected"
same "$(tags -shared start.o gnu.o old.so --gnu-tls-tag)" "$expected"
same "$(tags -shared start.o gnu.o old.so)" ''
same "$(tags -shared start.o gnu.o new.so --no-gnu-tls-tag)" ''
