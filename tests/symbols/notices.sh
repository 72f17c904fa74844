# Warnings that inputs carry, and those that options ask for.
printf '#include <stdio.h>\nint main(void) {\n  return !tmpnam(0);\n}\n' > main.c
for kind in -pie -static; do
  cc -g $kind main.c 2> errors
  has 'warning: .*in main at .*main.c:3: the use of .tmpnam. is dangerous' cat errors
  same "$(wc -l < errors)" 1
  lacks gnu.warning readelf -SW a.out
done

echo 'int old(void) { return 0; } __attribute__((used, section(".gnu.warning.old"))) static const char text[] = "too old";' | object old
echo 'int old(void); int main(void) { return old(); }' | object user
refused 'user.o.*too old' cc user.o old.o -Wl,--fatal-warnings

# A library passes the warning on to its users. That of a whole object ends with the object's link.
echo '.section .gnu.warning; .string "whole"; .section .gnu.warning.older; .string "far too old"' | assemble texts
echo 'int older(void) { return 0; }' | library old old.o texts.o -Wl,--gc-sections 2> errors
has 'texts.o: whole' cat errors
echo 'int older(void); int main(void) { return older(); }' | object other
refused 'other.o.*far too old' cc other.o libold.so -Wl,--fatal-warnings
lacks whole strings libold.so
cc -shared old.o -o libold.so
refused 'user.o.*too old' cc user.o libold.so -Wl,--fatal-warnings

echo 'int shared; int main(void) { return 0; }' | object a -fcommon
echo 'int shared;' | object b -fcommon
echo 'int shared = 1; int late(void) { return 0; }' | object c
cc a.o b.o -Wl,--fatal-warnings
refused 'b.o: the common symbol shared is merged with the one in a.o' cc a.o b.o -Wl,--warn-common,--fatal-warnings
refused 'a.o: .* is overridden by the definition in c.o' cc a.o c.o -Wl,--warn-common,--fatal-warnings

echo 'int late(void); int main(void) { return late(); }' | object main
archive c c.o
refused 'backward reference: main.o needs late from libc.a\(c.o\)' cc libc.a main.o -Wl,--warn-backrefs,--fatal-warnings
cc libc.a main.o -Wl,--warn-backrefs,--fatal-warnings,--warn-backrefs-exclude='libc*'
cc main.o libc.a -Wl,--warn-backrefs,--fatal-warnings
refused 'executable stack' cc a.o -Wl,-z,execstack,--warn-execstack,--fatal-warnings
