/* SPDX-License-Identifier: ISC */
/* A flag that poll(2) can wait for. */

#include "includes.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "atomicio.h"

#include "larch/device/cancel.h"
#include "larch/device/clock.h"
#include "larch/device/file.h"

int
larch_cancel_open(struct larch_cancel *c)
{
	if (pipe(c->pipe) == -1) {
		c->pipe[0] = c->pipe[1] = -1;
		return -1;
	}
	return fcntl(c->pipe[0], F_SETFD, FD_CLOEXEC) == -1 ||
	    fcntl(c->pipe[1], F_SETFD, FD_CLOEXEC) == -1 ? -1 : 0;
}

void
larch_cancel_close(struct larch_cancel *c)
{
	larch_file_close(c->pipe[0]);
	larch_file_close(c->pipe[1]);
	c->pipe[0] = c->pipe[1] = -1;
}

/* Nobody reads the byte, so it wakes every waiter, now and later. */
void
larch_cancel_raise(struct larch_cancel *c)
{
	u_char byte = 0;

	(void)atomicio(vwrite, c->pipe[1], &byte, 1);
}

int
larch_cancel_wait(const struct larch_cancel *c, int ms)
{
	struct pollfd raised = { .events = POLLIN };

	if (c == NULL) {
		larch_sleep_ms(ms);
		return 0;
	}
	raised.fd = c->pipe[0];
	return poll(&raised, 1, ms) > 0;
}
