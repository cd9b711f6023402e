/* Takes a trend through its rounds, with the columns of a history. */
#pragma once

#include "analysis/trend/trend.h"
#include "store/history/history.h"

/* The history has been read, and the trend is new and has its grid. */
struct error *trend_search(struct trend *trend, struct history *history);
