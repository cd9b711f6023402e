// Threads that stand still in awkward places, and with an argument one that keeps busy for so many seconds.
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

namespace shop {
template <typename Signature> struct Till;
template <typename Result> struct Till<Result(int)> {
    KEEP Result operator()(const char *note, void (*then)(int)) const { then(note[0]); return pause(); }
    KEEP bool operator<(int) const { return (*this)("a (note) at x.c:1 \" from y", [](int) { pause(); }); }
};
}

namespace {
KEEP void on_signal(int) { pause(); }
inline __attribute__((always_inline)) void inlined() { raise(SIGUSR1); }
KEEP void *signalled(void *) { pthread_setname_np(pthread_self(), "sig \"n\"; (x)"); inlined(); return nullptr; }
KEEP void *compare(void *) { pthread_setname_np(pthread_self(), "worker-1"); return (void *)(shop::Till<int(int)>() < 1); }
}

KEEP int descend(int depth) { struct { int left, right; } pair = { depth, 2 }; return depth ? descend(depth - 1) + pair.right : pause(); }
KEEP void fill(int file) { static char page[1 << 16]; read(file, page, sizeof(page)); }
KEEP void spin(int rounds) { for (volatile int i = 0; i < rounds; i++) continue; }

int main(int count, char **words)
{
    pthread_t thread;

    if (count > 1) {
        for (time_t end = time(nullptr) + atoi(words[1]), file = open("/dev/zero", O_RDONLY); time(nullptr) < end; usleep(2000))
            for (int i = 0; i < 100; i++) fill(file), spin(3000);
        return 0;
    }
    signal(SIGUSR1, on_signal);
    pthread_create(&thread, nullptr, signalled, nullptr);
    pthread_create(&thread, nullptr, compare, nullptr);
    return descend(2);
}
