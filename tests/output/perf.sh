# --perf prints the times of each phase, and marks those that are serial for over half of theirs.
echo ".globl _start; _start: $RETURN" | assemble a
weld --perf a.o > table
for phase in 'resolve symbols' 'select files' write total; do
  has "^( +[0-9.]+){3}  $phase" cat table
done
# The times are rounded, so a phase that is near the half may go either way.
same "$(awk 'NR > 1 && (/\(serial\)$/ ? $3 < $1 / 2 - 0.01 : $3 > $1 / 2 + 0.01)' table)" ''
has 'close output \(serial\)$' cat table
