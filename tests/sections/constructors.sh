# Constructors run by priority, then in link order, and the old .ctors run backwards among them.
cat > common.h <<'EOF'
int printf(const char *, ...);
#define SAY(name, ...) __attribute__((__VA_ARGS__)) static void name(void) { printf(#name " "); }
#define LIST(name, where, ...) __attribute__((used, aligned(sizeof(void *)), section(where))) static void (*name[])(void) = {__VA_ARGS__};
EOF
object a -include common.h <<'EOF'
SAY(plain_a, constructor) SAY(at_300, constructor(300)) SAY(last, destructor(101)) SAY(first_down, destructor)
SAY(before_all) LIST(pre, ".preinit_array", before_all)
int main(void) { printf("main "); }
EOF
object b -include common.h <<'EOF'
SAY(old_1) SAY(old_2) LIST(old, ".ctors", old_2, old_1)
SAY(at_250) LIST(ranked, ".ctors.65285", at_250)
SAY(at_200, constructor(200)) SAY(at_1000, constructor(1000))
EOF
for kind in "${KINDS[@]}"; do
  cc "$kind" a.o b.o -Wl,--gc-sections -o prog
  same "$(./prog)" "before_all at_200 at_250 at_300 at_1000 plain_a old_1 old_2 main first_down last "
done

echo '.section .ctors, "aw"; .dc.a 1, 2' | assemble old
echo 'SECTIONS { .init_array : { *(.ctors) } }' > script
weld -T script old.o -e 0 --oformat=binary -o image
same "$(tr -d '\0' < image | od -An -tu1 | xargs)" '2 1'
