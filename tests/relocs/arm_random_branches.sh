# In random programs with branches near the limits of their reach, every branch arrives.
# SEEDS says how many to try.
# Targets: armhf
for seed in $(seq "${SEEDS:-8}"); do
  python3 "${tests:?}/relocs/arm_branches.py" "$seed" > choices
  read -r march cpu options < choices
  arm-none-eabi-as -march="$march" program.s -o program.o
  # shellcheck disable=SC2086
  weld -T program.ld $options program.o -o program
  qemu-arm -cpu "$cpu" program
done
