/* MiniDebugInfo: the section .gnu_debugdata, an xz-compressed ELF file with the functions that a stripped
 * binary's dynamic symbols lack. Fedora and RHEL put it in every binary. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/file_fault.h"

/* NULL if the binary has no such section, or a damaged one. */
struct elf_file *mini_debug_open(const struct elf_file *binary, struct file_fault *fault);
