# TLS descriptors work from Arm and Thumb code, called or inline, and an executable needs none.
# Targets: armhf
for state in arm thumb; do
  object calls -O2 -fPIC -mtls-dialect=gnu2 -m$state <<'EOF'
extern __thread int theirs;
__thread int ours = 20;
static __thread int hidden[2] = {1, 300};
int inline_offset(void);
int sum(void) { return ++hidden[1] + theirs + ours + *(int *)((char *)__builtin_thread_pointer() + inline_offset()); }
EOF
  assemble inline <<EOF
.syntax unified; .$state; .globl inline_offset; .type inline_offset, %function
.macro marked instruction:vararg
  .reloc ., R_ARM_$([ $state = arm ] || echo THM_)TLS_DESCSEQ, theirs
  \\instruction
.endm
inline_offset: push {r4, lr}
  ldr r0, 2f
1: marked add r0, pc$([ $state = thumb ] || echo ', r0')
  marked ldr r1, [r0, #4]
  marked blx r1
  pop {r4, pc}
.balign 4
2: .word theirs(tlsdesc) + (. - 1b + $([ $state = thumb ] && echo 1 || echo 0))
EOF
  object theirs -fPIC <<< '__thread int padding = 1, theirs = 4000;'
  object main <<< 'int sum(void); int main(void) { return sum() != 8321; }'
  cc -shared theirs.o -o libtheirs.so
  cc -shared calls.o inline.o -L. -ltheirs -o libcalls.so
  has R_ARM_TLS_DESC readelf -rW libcalls.so
  cc main.o -L. -lcalls -ltheirs -o in_library
  ./in_library
  for rest in '-L. -ltheirs' theirs.o 'theirs.o -static'; do
    # shellcheck disable=SC2086
    cc main.o calls.o inline.o $rest -o relaxed
    ./relaxed
    lacks R_ARM_TLS_DESC readelf -rW relaxed
  done
done
