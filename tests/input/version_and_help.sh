# Build systems recognise weld by what it prints.
has '^weld v[0-9.]+ \(compatible with GNU ld 2.47 .*LLD 23.1.0 ' "$BUILD/ld.weld" --version
for prefix in '' x86_64-linux-gnu- aarch64-linux-gnu-; do
  has '^GNU ld \([^)]*weld[^)]*\) 2.47$' "$LD_DIR/run/${prefix}ld" -v
  has '^GNU ld \([^)]*weld[^)]*\) 2.47$' "$LD_DIR/run/${prefix}ld.bfd" -v --gc-sections
  has '^GNU gold \([^)]*weld[^)]*\) 1.16$' "$LD_DIR/run/${prefix}ld.gold" --version
done
has '^LLD 23.1.0 .*compatible with GNU.*weld' "$LD_DIR/run/ld.lld" --version
has '^mold 3.0.0 .*compatible with GNU.*weld' "$LD_DIR/run/ld.mold" --version
has '^   elf_i386$' weld -V
lacks emulations weld -v
refused 'unknown option: --no-such' weld -v --no-such
has 'supported targets:.* elf64-x86-64' weld --help
has ' -plugin PLUGIN ' weld --help

# A second row for an option would never be used, but --help would still show it.
weld --help=bash | sed -n "s/^ *words='\(.*\)'$/\1/p" > lists
same "$(count '' lists)" 2
while read -r names; do same "$(tr ' ' '\n' <<< "$names" | sort | uniq -d)" ''; done < lists
