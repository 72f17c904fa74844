# Cargo builds a program, a C library and a procedural macro, under --run and by RUSTFLAGS.
# Targets: x86_64
mkdir -p src macros/src
cat > Cargo.toml <<'EOF'
[package]
name = "example"
version = "0.1.0"
edition = "2021"
[lib]
crate-type = ["cdylib"]
[dependencies]
macros = { path = "macros" }
EOF
printf '[package]\nname = "macros"\nversion = "0.1.0"\nedition = "2021"\n[lib]\nproc-macro = true\n' > macros/Cargo.toml
echo '#[proc_macro] pub fn answer(_: proc_macro::TokenStream) -> proc_macro::TokenStream { "42".parse().unwrap() }' > macros/src/lib.rs
echo '#[no_mangle] pub extern "C" fn answer() -> i32 { macros::answer!() }' > src/lib.rs
echo 'fn main() { std::process::exit(macros::answer!()) }' > src/main.rs
check() {
  for file in "$1"/debug/{example,libexample.so,deps/libmacros-*.so}; do linked_by_weld "$file"; done
  exits 42 "$1/debug/example"
  same "$(exports "$1/debug/libexample.so")" answer
}
"$WELD" --run cargo build --offline --target-dir by-run
check by-run
RUSTFLAGS="-Clinker=$("$WELD" --print-ld-dir)/run/cc" cargo build --offline --target-dir by-flags
check by-flags
