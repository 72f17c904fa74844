# The Cortex-M boards that QEMU has, for images made from image.ld and start.c.
firmware=$(dirname "$(realpath "${BASH_SOURCE[0]}")")

# use_board CORE LIBRARY writes memory.ld, and sets the flags for compiling and for linking.
# shellcheck disable=SC2034
use_board() {
  local ram=0x20000000 size=256K
  flash=0
  case $1 in
    m0) machine=microbit size=16K flags=(-mcpu=cortex-m0) ;;
    m4) machine=mps2-an386 flags=(-mcpu=cortex-m4 -mfloat-abi=hard) ;;
    m33) machine=mps2-an505 flash=0x10000000 ram=0x38000000 flags=(-mcpu=cortex-m33 -mfloat-abi=softfp) ;;
  esac
  case $2 in
    newlib) flags+=(--specs=rdimon.specs) ;;
    newlib-nano) flags+=(--specs=rdimon.specs --specs=nano.specs) ;;
    picolibc) flags+=(--specs=picolibc.specs --oslib=semihost -nostartfiles) ;;
  esac
  flags+=(-Os -ffunction-sections -fdata-sections -T "$firmware/image.ld")
  echo "MEMORY { FLASH (rx) : ORIGIN = $flash, LENGTH = 256K  RAM (xrw) : ORIGIN = $ram, LENGTH = $size }" > memory.ld
}

# boot PROGRAM runs what would be written to flash, so that only start-up can have filled the RAM.
boot() {
  arm-none-eabi-objcopy -O binary "$1" "$1.bin"
  timeout 20 qemu-system-arm -M "$machine" -display none -semihosting -device "loader,file=$1.bin,addr=$flash" 2>&1
}
