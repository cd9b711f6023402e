/* A threshold is a size at which the code takes another path to the same result: a cache is emptied, a table
 * grows, the output is cut into pieces. The `tiny` build takes the second value of each, so that the small
 * inputs of tests reach those paths. A limit that changes the result is no threshold. */
#pragma once

#ifdef TINY_THRESHOLDS
#define THRESHOLD(usual, tiny) (tiny)
#else
#define THRESHOLD(usual, tiny) (usual)
#endif
