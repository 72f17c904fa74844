# The runner fails each test that should fail, however its failure is hidden, and counts skips.
# Targets: x86_64
mkdir -p suite/own
cp "${tests:?}"/{run,lib.sh,emulate.c} suite
echo '.globl here; here: ret' | assemble a
# ends TOTALS SCRIPT
ends() {
  echo "cp $PWD/a.o .; $2" > suite/own/case.sh
  exits "$([[ $1 == *'1 failed'* ]] && echo 1 || echo 0)" env TARGETS=x86_64 suite/run "$BUILD" own/ > said
  same "$(tail -n 1 said)" "$1"
}
passes() { ends '1 passed, 0 failed, 0 skipped' "$1"; }
fails() { ends '0 passed, 1 failed, 0 skipped' "$1"; }
skips() { ends '0 passed, 0 failed, 1 skipped' "$1"; has '^SKIP own/case.sh:x86_64: no way$' cat said; }

passes 'same "$(address_of here a.o)" 0; lacks call code_of here a.o; same "$(count x /dev/null)" 0'
passes 'same "$(yes | head -n 1)" y; same "$(false || true)" ""; x=$(false) || true; false & exits 1 wait $!'
fails 'same "$(address_of gone a.o)" "$(address_of gone a.o)"'
fails 'if [ $(($(address_of gone a.o) + 1)) = 0 ]; then :; fi'
fails 'lacks call code_of gone a.o'
fails 'lacks "(" echo'
fails 'same "$(false)" ""'
fails 'same "$(/bin/false | cat)" ""'
fails 'same "$(/bin/false; echo x)" x'
fails 'f() { local x=$(/bin/false); }; f'
fails '[ -z "$(/bin/false)" ]'
fails 'for x in $(/bin/false); do :; done'
fails 'cat <(same 1 2)'

skips 'skip no way; false'
skips 'skip_part no way; true'
fails 'skip_part no way; false'
fails 'sh -c "exit 77"'
ends '0 passed, 0 failed, 1 skipped' 'exit 77'
