/* Goes through a scope once, and finds the stretches of all its functions, of any length. Each function has a
 * score, to which a hit adds 1 and from which every sample takes a toll, somewhat above the function's share.
 * A stretch reaches from where the score leaves 0 to its peak.
 *
 * The work for a sample is the difference between its stack and the one before. */
#pragma once

#include "analysis/bursts/chance.h"

struct scanner;

/* Borrows the capture. Destroying NULL does nothing. */
struct scanner *scanner_create(struct capture *capture);
void scanner_destroy(struct scanner *scanner);

/* Sets the counts of all the capture's scopes, which scanning needs. */
void scanner_count(struct scanner *scanner);

/* Adds the stretches that may be bursts to the findings, and the others to their backgrounds. */
void scanner_scan(struct scanner *scanner, const struct scope *scope, struct findings *findings);
