# Build systems recognise weld by what it prints.
has '^weld v[0-9.]+ \(compatible with GNU ld 2.40\)$' "$BUILD/ld.weld" --version
has '^GNU ld .*weld.* 2.40$' "$LD_DIR/ld" -v
has '^GNU ld ' "$LD_DIR/ld.bfd" -v --gc-sections
refused 'unknown option: --no-such' weld -v --no-such
has 'supported targets:.* elf64-x86-64' weld --help
has ' -plugin PLUGIN ' weld --help
