# A Rust program panics, unwinds through its destructors, and carries on.
# Targets: x86_64 i386
cat > main.rs <<'EOF'
struct Guard;
impl Drop for Guard {
    fn drop(&mut self) { print!("dropped "); }
}
fn main() {
    let result = std::thread::spawn(|| { let _guard = Guard; panic!("on purpose") }).join();
    print!("{}", result.is_err());
}
EOF
# Recent versions of rustc pick their own linker unless the driver is given a path.
rustc -g -Clinker="$CLANG" -Clink-arg=--ld-path="$LD_DIR/ld" -Clink-arg=-Wl,"$THREADS" main.rs -o prog
has weld readelf -p .comment prog
same "$(RUST_BACKTRACE=1 ./prog 2> trace)" "dropped true"
has 'main.rs:6' cat trace
