import threading
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def größe(n):
    return sum(i * i for i in range(n))


def repeat(work, argument):
    end = time.time() + 0.6
    while time.time() < end:
        work(argument)


threading.Thread(target=repeat, args=(größe, 5000), name="summer; 1").start()
repeat(fib, 7)
