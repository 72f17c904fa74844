# -z mark-plt tells the loader where the PLT and each entry's jump are, and needs a loader that
# ignores the addends.
# Targets: x86_64
object main <<< 'int puts(const char *), getpid(void); int main(void) { puts("hello"); return !getpid(); }'
tag() { readelf -dW prog | awk -v tag="0x000000007000000$1" '$1 == tag { print $NF }'; }

for section in .plt .plt.sec; do
  options=-Wl,-z,mark-plt,-z,lazy
  [ $section = .plt ] || options+=,-z,ibtplt
  cc main.o $options -o prog
  read -r address size <<< "$(readelf -SW prog | sed 's/^.*\] //' | awk -v name=$section '$1 == name { print $3, $5 }')"
  same "$(($(tag 0))) $(($(tag 1))) $(($(tag 3)))" "$((0x$address)) $((0x$size)) 16"
  readelf -rW prog | grep JUMP_SLOT > relocs
  has puts cat relocs
  while read -r slot _ _ _ _ _ addend; do
    has "^ *$addend:.*jmp +\*.*# $(printf %x "0x$slot") " objdump -d -j $section prog
  done < relocs
  same "$(./prog)" hello
  same "$(LD_BIND_NOW=1 GLIBC_TUNABLES=glibc.cpu.plt_rewrite=2 ./prog)" hello
done

cc main.o -Wl,-z,mark-plt,-z,nomark-plt -o prog
same "$(tag 0)" ''
has 'JUMP_SLOT.* puts.* \+ 0$' readelf -rW prog

# needs_with VERSION... prints what a library needs of a C library that has those versions.
needs_with() {
  printf '%s {};\n' "$@" > versions
  weld -shared -soname libc.so.6 --version-script versions empty.o -o libc.so.6
  weld -shared -z mark-plt calls.o libc.so.6 -o lib.so
  rm libc.so.6
  readelf -V lib.so | sed -n 's/.*Name: \([^ ]*\).*/\1/p'
}
unset LD_LIBRARY_PATH
assemble empty < /dev/null
assemble calls <<< 'call f'
same "$(needs_with GLIBC_2.34)" GLIBC_2.36
same "$(needs_with GLIBC_2.34 GLIBC_2.36)" GLIBC_2.36
same "$(needs_with GLIBC_2.36 GLIBC_ABI_DT_X86_64_PLT)" GLIBC_ABI_DT_X86_64_PLT
same "$(needs_with OTHER_1)" ''
