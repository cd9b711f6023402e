/* What workers have worked out about places in a recording's code, so that each is worked out once and not
 * once by each of them. Any thread may call, and none waits. It has a fixed size: what finds no room is not
 * kept. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum place_fact {
    FACT_SHORT_RULE = 1,
    FACT_NAME,
    FACT_NAME_IN_JAVA
};

struct place_key {
    uint64_t place;
    uint32_t image; /* its number */
    enum place_fact fact;
};

struct place_memo *place_memo_create(void);
/* This and the rest take NULL for a memo that keeps nothing. */
void place_memo_destroy(struct place_memo *memo);

bool place_memo_find(const struct place_memo *memo, struct place_key key, uint64_t *value);
void place_memo_add(struct place_memo *memo, struct place_key key, uint64_t value);
void place_memo_prefetch(const struct place_memo *memo, struct place_key key);
