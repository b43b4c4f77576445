/* SPDX-License-Identifier: ISC */
/* Runs a function in a thread for each log. */

#include "includes.h"

#include <pthread.h>

#include "larch/device/memory.h"
#include "larch/device/parallel.h"

/* Some systems give a thread less than the arithmetic needs. */
#define STACK_SIZE	(2 * 1024 * 1024)

struct task {
	void (*fn)(void *, uint32_t);
	void *arg;
	uint32_t index;
};

static void *
run(void *arg)
{
	const struct task *t = arg;

	larch_memory_lock_stack();
	t->fn(t->arg, t->index);
	return NULL;
}

static int
start(pthread_t *thread, struct task *t)
{
	pthread_attr_t attr;
	int r;

	if ((r = pthread_attr_init(&attr)) != 0)
		return r;
	if ((r = pthread_attr_setstacksize(&attr, STACK_SIZE)) == 0)
		r = pthread_create(thread, &attr, run, t);
	pthread_attr_destroy(&attr);
	return r;
}

/* Each level starts one thread, and the deepest makes the first call itself. */
void
larch_parallel(uint32_t n, void (*fn)(void *, uint32_t), void *arg)
{
	struct task t = { fn, arg, n - 1 };
	pthread_t thread;
	int started;

	if (n == 0)
		return;
	started = n > 1 && start(&thread, &t) == 0;
	larch_parallel(n - 1, fn, arg);
	if (started)
		pthread_join(thread, NULL);
	else
		fn(arg, t.index);
}
