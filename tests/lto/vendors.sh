# A vendor's IR goes to that vendor's LLVM, and to no other unless the user says so.
# Targets: x86_64
root=$(dirname "$(realpath "$(command -v "$CLANG")")")/..
version=$("$CLANG" -dumpversion)

# vendor NAME PLUGIN installs a copy of upstream's plugin, and a Clang that notes each use of it.
vendor() {
  mkdir -p "$1/bin" "$1/lib/clang/$version"
  cp "$root/lib/LLVMgold.so" "$1/lib/$2"
  cat > "$1/bin/clang" << END
#!/bin/sh
[ "\$1" != --version ] || exec echo '$1 clang version $version'
echo "\$*" >> "$PWD/$1/jobs"
exec "$(command -v "$CLANG")" "\$@"
END
  chmod +x "$1/bin/clang"
}
vendor Acme acme-lto.so
vendor AMD LLVMgold.so

# loads PLUGIN COMMAND... expects that the link loads that plugin, and that the program works.
loads() {
  rm -f loaded.*
  LD_DEBUG=files LD_DEBUG_OUTPUT=loaded "${@:2}" -o prog
  has "calling init: .*$1" cat loaded.*
  exits 42 ./prog
}

echo 'int half(void) { return 21; }' > half.c
echo 'int half(void); int main(void) { return 2 * half(); }' > main.c
"$CLANG" -O2 -flto=thin -c main.c
LLVM_OVERRIDE_PRODUCER=Acme.Compiler_3 "$CLANG" -O2 -flto=thin -c half.c -o acme.o

# AMD and Android show only in Clang's version line.
identified_as() {
  "$CLANG" -O2 -flto=thin -S half.c -o - | sed "s/!\"[^\"]*clang version/!\"$1 clang version/" |
    "$CLANG" -O2 -flto=thin -c -xir - -o "$2"
}
identified_as AMD amd.o
identified_as 'Android (1, based on r1)' android.o
identified_as Ubuntu ubuntu.o

# A driver names its plugin, under any name. Upstream's IR goes along, and is optimised with it.
loads acme-lto.so cc main.o acme.o -Wl,-plugin,Acme/lib/acme-lto.so,-plugin-opt=-function-sections
lacks half code_of main prog
loads AMD/lib/LLVMgold.so cc main.o amd.o -Wl,-plugin,AMD/lib/LLVMgold.so
cached() { cc main.o acme.o -o prog -Wl,-plugin,Acme/lib/acme-lto.so,--lto-cache=cache,--perf; }
cached
has thinlto-index cat Acme/jobs
has 'LLVM: main.o and 1 more: cached' cached

refused "acme.o holds IR from Acme's LLVM .*no plugin from Acme" cc main.o acme.o
has --lto-llvm-plugin cat errors
refused 'amd.o holds .*no plugin from AMD' llvm_cc -flto main.o amd.o
refused 'android.o holds .*no plugin from Android' cc main.o android.o -Wl,-plugin,AMD/lib/LLVMgold.so
loads '/usr/.*LLVMgold.so' llvm_cc -flto main.o acme.o -Wl,--lto-llvm-plugin="$root/lib/LLVMgold.so"
loads '/usr/.*LLVMgold.so' cc main.o ubuntu.o

# With the compiler on the PATH, any driver will do.
PATH=$PATH:$PWD/Acme/bin:$PWD/AMD/bin
loads acme-lto.so cc main.o acme.o
loads AMD/bin/../lib/LLVMgold.so llvm_cc -flto main.o amd.o

# What one LLVM cannot read goes to another, without the first one's options.
LLVM_OVERRIDE_PRODUCER=Acme.Compiler_3 "$CLANG" -O2 -flto -c main.c -o acme-main.o
loads AMD/bin/../lib/LLVMgold.so cc acme-main.o amd.o
has 'calling init: .*acme-lto.so' cat loaded.*
[ "${version%%.*}" -lt 22 ] || skip 'the rest needs an LLVM that is newer than the one under test'
clang-22 -O2 -flto -c main.c -o newer.o
loads 'llvm-22/.*LLVMgold.so' cc newer.o acme.o -Wl,-plugin,Acme/lib/acme-lto.so
has 'calling init: .*acme-lto.so' cat loaded.*
clang-22 -O2 -flto -c half.c
loads 'llvm-22/.*LLVMgold.so' cc newer.o half.o -Wl,-plugin,Acme/lib/acme-lto.so,-plugin-opt=-loopopt=1
