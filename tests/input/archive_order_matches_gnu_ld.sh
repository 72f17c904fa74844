# In random sets of archives and groups, the same members are taken as by GNU ld, in the same order.
RANDOM=7
for round in 1 2 3 4 5 6; do
  line=()
  for a in 0 1 2 3; do
    for m in 0 1 2 3; do
      {
        echo ".data; member_${a}_$m: .byte 0"
        for _ in 1 2 3; do echo ".weak s$((RANDOM % 12))"; done | sort -u | sed 's/.weak \(.*\)/&; \1:/'
        echo ".dc.a s$((RANDOM % 12)), s$((RANDOM % 12))"
      } > member.s
      assemble "m$m" < member.s
    done
    archive "$a" m?.o
    line+=("lib$a.a")
  done
  for s in $(seq 0 11); do echo ".data; last_$s: .weak s$s; s$s: .byte 0" | assemble "last$s"; done
  archive last last*.o
  [ $((round % 2)) = 0 ] || line=("${line[0]}" '-(' "${line[@]:1:2}" '-)' "${line[3]}")
  echo ".globl _start; _start: .dc.a s$((RANDOM % 12)), s$((RANDOM % 12))" | assemble start
  weld start.o "${line[@]}" liblast.a -o ours
  ld.bfd start.o "${line[@]}" liblast.a -o theirs
  same "$(nm -n ours | grep -oE '(member|last)_.*')" "$(nm -n theirs | grep -oE '(member|last)_.*')"
done
