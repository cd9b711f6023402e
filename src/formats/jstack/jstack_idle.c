#include "formats/jstack/jstack_idle.h"

#include <strings.h>

bool jstack_is_known_wait(struct slice method)
{
    static const char *const endings[] = {
        "kevent0",
        "keventWait",
        "poll0",
        "doPoll0",
        "socketAccept",
        "socketRead0",
        ".Net.accept",
        ".Net.poll",
        "SocketDispatcher.read0",
        "waitForReferencePendingList",
        "WatchService.poll",
        "waitForProcessExit",
        "waitForProcessExit0",
        "receive0",
        "PollSelectorImpl.poll",
        "ProcessImpl.waitForInterruptibly",
        "ProcessImpl.waitForTimeoutInterruptibly",
        "SocketImpl.waitForNewConnection",
        "takeVirtualThreadListToUnblock",
    };

    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        if (slice_ends_with(method, endings[i]))
            return true;
    }
    return slice_find(method, "epollWait") || slice_find(method, "EPoll.wait") ||
           slice_find(method, "KQueue.poll") ||
           (slice_ends_with(method, "accept0") && slice_find(method, "Socket"));
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_no_letter(char c)
{
    return !is_upper(c) && !is_lower(c);
}

static bool is_no_dot(char c)
{
    return c != '.';
}

/* Takes the next word off a name that is written in camel case or with underscores. */
static struct slice take_name_word(struct slice *name)
{
    slice_take_while(name, is_no_letter);

    const char *start = name->data;
    slice_take_while(name, is_upper);
    slice_take_while(name, is_lower);
    return slice_between(start, name->data);
}

/* Whether `word` is among the space-separated words of `list`, ignoring case. */
static bool is_listed(struct slice word, const char *list)
{
    for (struct slice rest = slice_from_string(list); rest.len;) {
        struct slice listed = slice_take_word(&rest);

        if (listed.len == word.len && !strncasecmp(listed.data, word.data, word.len))
            return true;
    }
    return false;
}

bool jstack_is_named_like_wait(struct slice method)
{
    struct slice name = slice_take_last_while(&method, is_no_dot);
    bool says_wait = false, is_blocking_call = false, says_more = false;

    if (is_listed(name, "ioUringEnter io_uring_enter GetQueuedCompletionStatus GetQueuedCompletionStatus0 "
                        "eventLoop _runLoop CFRunLoopRun g_main_context_iteration"))
        return true;
    /* The JDK's waits are listed, not guessed: a thread that is RUNNABLE in Object.wait() has woken. */
    if (slice_starts_with(method, "java.") || slice_starts_with(method, "jdk.") ||
        slice_starts_with(method, "sun."))
        return false;
    for (struct slice word; (word = take_name_word(&name)).len;) {
        if (is_listed(word, "busy spin no non nonblocking try now"))
            return false;
        /* `poll` blocks, and so does `nativePollOnce`, but `selectRows` works. */
        if (is_listed(word, "wait await waitpid"))
            says_wait = true;
        else if (is_listed(word, "poll ppoll epoll kevent select accept recv recvfrom recvmsg receive"))
            is_blocking_call = true;
        else
            says_more |= !is_listed(word, "native jni n do impl internal blocking once socket event events "
                                          "from msg message address connect zmq");
    }
    return says_wait || (is_blocking_call && !says_more);
}
