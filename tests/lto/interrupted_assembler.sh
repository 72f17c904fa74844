# The assembler stops the link, as Ctrl-C would, and must not outlive it. A cross compiler does not
# look in PATH for its assembler, and nor does one that was configured with the assembler's path.
# Targets: x86_64 i386
[[ $(gcc -print-prog-name=as) != /* ]] || skip "this GCC always runs $(gcc -print-prog-name=as)"
echo 'int main(void) { return 0; }' | object main -flto
mkdir tmp bin
cat > bin/as <<'EOF'
#!/bin/sh
echo $$ > as.pid
kill -INT "$(cat weld.pid)"
exec sleep 100
EOF
chmod +x bin/as
exits 130 env --default-signal PATH="$PWD/bin:$PATH" TMPDIR="$PWD/tmp" sh -c 'echo $$ > weld.pid; exec "$0" -e main main.o' "$WELD"
same "$(ls -A tmp)" ''
state=$(ps -o stat= -p "$(cat as.pid)" || true)
[[ -z $state || $state == Z* ]]
