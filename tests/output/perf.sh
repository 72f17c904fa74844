# --perf prints the times of each phase, and marks those that are serial.
echo '.globl _start; _start: ret' | assemble a
for phase in 'resolve symbols' 'select files \(serial\)' write total; do
  has "^( +[0-9.]+){3}  $phase" weld --perf a.o
done
