/* Forks, and the child executes the program again. It needs no library, so that it is small enough to keep
 * beside its recordings. x86-64 only. */
static long call(long number, long a, long b, long c)
{
    register long d __asm__("r10") = 0;

    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(d) : "rcx", "r11", "memory");
    return number;
}

static volatile unsigned long sink;

static inline void mix(long i) { sink = sink * 31 + i; }
__attribute__((noinline)) void spin(long rounds) { volatile long n = rounds; for (long i = 0; i < n; i++) mix(i); }
__attribute__((noinline)) void walk(int depth) { depth ? walk(depth - 1) : (void)0; spin(4000000); sink++; }

__attribute__((noinline, used)) void begin(long *stack)
{
    char *again[] = { (char *)stack[1], "child", 0 };

    walk(2);
    if (stack[0] == 1 && !call(57, 0, 0, 0)) {
        call(157, 15, (long)"fresh child", 0);
        walk(1);
        call(59, (long)again[0], (long)again, 0);
    }
    call(61, -1, 0, 0);
    call(60, 0, 0, 0);
}

__asm__(".globl _start\n.type _start, @function\n_start: .cfi_startproc\n.cfi_undefined rip\n"
        "xor %ebp, %ebp\nmov %rsp, %rdi\ncall begin\nhlt\n.cfi_endproc\n.size _start, .-_start");
