# Code that cannot move is refused in an output that must, with the flag that would mend it.
# Targets: x86_64
echo 'int v; int *main(void) { return &v; }' | object fixed -fno-pie -w
refused 'fixed.o:\(.text.*R_X86_64_32 against v .*shared library; recompile with -fPIC' cc -shared fixed.o
refused 'position-independent executable; recompile with -fPIE' cc -pie fixed.o
echo 'int v; int f(void) { return v; }' | object pie -fPIE
refused 'R_X86_64_PC32 against v .*recompile with -fPIC' cc -shared pie.o
