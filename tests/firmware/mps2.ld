/* ARM's MPS2 board, which has far more of each memory than the tests allow. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 1M
}
ENTRY(reset)
SECTIONS {
  .text : {
    LONG(stack_top) LONG(reset + 1) LONG(crash + 1) LONG(crash + 1)
    *(.text* .rodata*)
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { constructors = .; KEEP(*(.init_array*)) constructors_end = .; } > FLASH
  .data : { data = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss : { *(.bss* COMMON) . = ALIGN(8); end = .; } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
