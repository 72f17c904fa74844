# --perf prints a time for each phase.
echo '.globl _start; _start: ret' | assemble a
for phase in 'resolve symbols' write total; do
  has "^ +[0-9.]+ +[0-9.]+  $phase" weld --perf a.o
done
