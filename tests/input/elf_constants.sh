# weld's own ELF constants have the values that the C library's <elf.h> gives them.
# Targets: x86_64
# shellcheck disable=SC2154
headers=("$tests"/../src/elf/{constants,psabi}.h)
{
  echo '#include <elf.h>'
  sed -nE "s,^#define (\w+) ([0-9']\S*).*,#ifdef \1\n_Static_assert(\1 == \2\, \"\1\");\n#endif,p" "${headers[@]}"
} > compare.c
gcc -c compare.c
[ "$(gcc -E compare.c | count _Static_assert)" -gt 300 ]
