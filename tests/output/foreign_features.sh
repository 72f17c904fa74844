# A -z option for one processor's features changes nothing in an output for another.
x86=(ibt force-ibt shstk x86-64-v3 ibtplt cet-report=error isa-level-report=all)
x86_64=(lam-u48 lam-u57 lam-report=error)
aarch64=(force-bti gcs=always pac-plt bti-report=error gcs-report=error memtag-mode=sync memtag-stack)
riscv=(zicfilp=unlabeled zicfilp=func-sig zicfiss=always zicfiss-report=error)
case $TARGET in
  x86_64) foreign=("${aarch64[@]}" "${riscv[@]}") ;;
  i386) foreign=("${x86_64[@]}" "${aarch64[@]}" "${riscv[@]}") ;;
  aarch64) foreign=("${x86[@]}" "${x86_64[@]}" "${riscv[@]}") ;;
  armhf) foreign=("${x86[@]}" "${x86_64[@]}" "${aarch64[@]}" "${riscv[@]}") ;;
  riscv64) foreign=("${x86[@]}" "${x86_64[@]}" "${aarch64[@]}") ;;
esac
echo 'int f(void); int g(void) { return f(); }' | object a -fPIC
weld -shared a.o -o plain
for keyword in "${foreign[@]}"; do
  weld -shared a.o -z "$keyword" -o out 2>> warnings
  cmp plain out
done
has 'the -z option for .* is ignored' cat warnings
