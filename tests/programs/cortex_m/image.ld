/* A script for a Cortex-M, with the habits of those that chip vendors supply. The board is described
   by memory.ld. */
OUTPUT_FORMAT("elf32-littlearm", "elf32-bigarm", "elf32-littlearm")
OUTPUT_ARCH(arm)
ENTRY(reset)
INCLUDE memory.ld

heap_size = DEFINED(heap_size) ? heap_size : 2K;
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH

  /* Division is left for .data to take, so that it runs from RAM. */
  .text : {
    *(EXCLUDE_FILE(*libgcc.a:_udivsi3.o) .text*)
    *(.glue_7 .glue_7t .eh_frame)
    KEEP(*(.init))
    KEEP(*(.fini))
  } > FLASH
  .rodata : ALIGN(4) { *(SORT_BY_ALIGNMENT(.rodata*)) } > FLASH
  .ARM.extab : { *(.ARM.extab*) } > FLASH
  .ARM : {
    __exidx_start = .;
    *(.ARM.exidx*)
    __exidx_end = .;
  } > FLASH

  .preinit_array : {
    PROVIDE_HIDDEN(__preinit_array_start = .);
    KEEP(*(.preinit_array))
    PROVIDE_HIDDEN(__preinit_array_end = .);
  } > FLASH
  .init_array : {
    PROVIDE_HIDDEN(__init_array_start = .);
    KEEP(*(SORT(.init_array.*)))
    KEEP(*(.init_array))
    PROVIDE_HIDDEN(__init_array_end = .);
  } > FLASH
  .fini_array : {
    PROVIDE_HIDDEN(__fini_array_start = .);
    KEEP(*(.fini_array*))
    PROVIDE_HIDDEN(__fini_array_end = .);
  } > FLASH

  .retained (NOLOAD) : { KEEP(*(.retained)) } > RAM

  /* Start-up copies these two sections as one, so any gap between them must be the same in flash. */
  .data : ALIGN(8) {
    data_start = .;
    *(.ram_code .text* .data*)
  } > RAM AT> FLASH
  .tdata : ALIGN_WITH_INPUT { *(.tdata*) } > RAM AT> FLASH
  data_end = .;
  data_image = LOADADDR(.data);

  /* The only thread uses the template of picolibc's thread-local variables in place. */
  .tbss : { *(.tbss*) } > RAM
  tls_start = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
  __arm32_tls_tcb_offset = MAX(8, MAX(ALIGNOF(.tdata), ALIGNOF(.tbss)));
  .bss : {
    . += SIZEOF(.tbss) + ALIGNOF(.tbss);
    __bss_start__ = .;
    *(.bss* COMMON)
    . = ALIGN(4);
    __bss_end__ = .;
  } > RAM

  /* This only reserves room, and must not become part of the flash image. */
  .heap_and_stack : {
    . = ALIGN(8);
    PROVIDE(end = .);
    PROVIDE(__end__ = .);
    PROVIDE(__heap_start = .);
    . = . + heap_size;
    PROVIDE(__heap_end = .);
    . = . + 2K;
  } > RAM
  ASSERT(. <= stack_top, "there is no room for the stack")

  /DISCARD/ : { libc.a(*) libm.a(*) libgcc.a(*) }
  .ARM.attributes 0 : { *(.ARM.attributes) }
}
