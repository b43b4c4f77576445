/* SPDX-License-Identifier: ISC */
/* Talks to several logs at once, so that a slow one delays no other. */

#ifndef LARCH_DEVICE_PARALLEL_H
#define LARCH_DEVICE_PARALLEL_H

#include <stdint.h>

/*
 * Calls fn(arg, i) for each i below n, each in a thread of its own, and returns
 * when all have returned. Calls for which there is no thread run in turn. Give
 * each call its own client and notice.
 */
void	larch_parallel(uint32_t n, void (*fn)(void *, uint32_t), void *arg);

#endif /* LARCH_DEVICE_PARALLEL_H */
