/* A file that is compressed, copied or renamed seems to leave the archive while a new one arrives. If its
 * result were kept, the same samples would count twice. */
#pragma once

#include "batch/batch_job.h"

/* Drops from the list each kept result that another entry has too. All parts must be readable. */
void twins_drop(struct batch *batch);
