# A .gnu.linkonce function and a COMDAT group of its name are copies of one another.
printf '.section .gnu.linkonce.t.thunk,"ax"\n.globl thunk\n.type thunk, %%function\nthunk: %s\n' "$(returning 1)" | assemble old
printf '.section .text.thunk,"axG",%%progbits,thunk,comdat\n.globl thunk\n.type thunk, %%function\nthunk: %s\n' "$(returning 2)" | assemble new
echo 'int thunk(void); int main(void) { return thunk(); }' | object main
cc main.o old.o new.o -o prog
exits 1 ./prog
cc main.o new.o old.o -o prog
exits 2 ./prog

# A definition in a section with SHF_EXCLUDE is no rival to a real one.
printf '.section .text.thunk,"axe"\n.globl thunk\n.type thunk, %%function\nthunk: %s\n' "$(returning 3)" | assemble excluded
cc main.o excluded.o new.o -o prog
exits 2 ./prog
