# A variable that is thread-local in one file and not in another is an error, not a wild pointer.
echo '_Thread_local int v;' | object thread
echo 'int v;' | object plain
echo 'extern int v; int main(void) { return v; }' | object uses_plain
echo 'extern _Thread_local int v; int main(void) { return v; }' | object uses_thread
refused 'uses_plain.o.*thread.o defines a thread-local one' cc uses_plain.o thread.o
refused 'uses_thread.o.*plain.o defines an ordinary one' cc uses_thread.o plain.o
