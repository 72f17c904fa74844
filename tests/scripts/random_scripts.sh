# Random scripts give the addresses and bytes that they do under GNU ld.
# Under SUBALIGN, GNU ld gets RISC-V's padding wrong.
[ "$TARGET" != riscv64 ] || stand_in as riscv64-linux-gnu-as -mno-relax
python3 -B "${tests:?}/scripts/generate.py" "$WELD" 1 "${SCRIPTS:-60}"
