/* SPDX-License-Identifier: ISC */
/*
 * larch-carrier COUNT [ROUND]
 *
 * Carries one batch for the first quorum of the device in $LARCH_HOME. Given a
 * round, it says "waiting" and holds that step back from the last log until its
 * standard input has a line. To the others, that log is slow.
 */

#include "includes.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sodium.h>

#include "larch/device/carrier.h"
#include "larch/device/device.h"
#include "larch/scheme/device.h"

/* "left" counts the requests that may still pass. */
static int
hold_back(void *left)
{
	if ((*(int *)left)-- != 0)
		return 0;
	puts("waiting");
	fflush(stdout);
	return getchar() == EOF ? -1 : 0;
}

int
main(int argc, char **argv)
{
	static struct larch_notice notice;
	static struct larch_device d;
	struct larch_carrier c = { .by = LARCH_BY_DEVICE, .notice = &notice };
	u_char batch[LARCH_HASH_LEN];
	int left;

	if (argc < 2 || sodium_init() == -1)
		errx(2, "usage: larch-carrier count [round]");
	if (larch_device_init(&d, larch_device_schemes, NULL, &notice) != 0 ||
	    larch_device_load(&d, LARCH_STATE) != 0)
		errx(1, "%s", notice.text);
	for (; c.count < d.nlinks; c.count++)
		c.clients[c.count] = &d.links[c.count].client;
	memcpy(c.device, d.state.enrolment.device, sizeof(c.device));
	memcpy(c.epoch, d.epoch, sizeof(c.epoch));
	if (argc > 2) {
		left = 1 + (int)strtonum(argv[2], 0, 8, NULL);
		d.links[d.nlinks - 1].client.before_send = hold_back;
		d.links[d.nlinks - 1].client.arg = &left;
	}
	if (larch_carry_presign(&c, (2U << c.count / 2) - 1,
	    strtonum(argv[1], 1, 2048, NULL), batch) != 0)
		errx(1, "%s", notice.text);
	larch_device_close(&d);
	return 0;
}
