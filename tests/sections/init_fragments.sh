# Code in .init runs on from one object's piece to the next, across any padding.
# Targets: x86_64 i386 aarch64 armhf
echo ".section .init,\"ax\"; .balign 32; $CALL set_state" | assemble piece
echo 'int state; void set_state(void) { state = 9; } int main(void) { return state; }' | object main
cc main.o piece.o -o prog
exits 9 ./prog
