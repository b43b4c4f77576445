/* SPDX-License-Identifier: ISC */
/*
 * The file that keeps the log's newest signed head: see wire/head.h.
 *
 * It is written in place and not flushed, so that it costs a login nothing. An
 * older head is still true, and the next login replaces a damaged one, so no
 * failure here is worth reporting.
 */

#ifndef LARCH_DEVICE_HEAD_FILE_H
#define LARCH_DEVICE_HEAD_FILE_H

#include "larch/wire/head.h"

#define LARCH_HEAD_FILE	"larch.head"

/* Replaces the head if the folder has a newer one for this device. */
void	larch_head_load(int dir, const u_char device[LARCH_ID_LEN],
	    struct larch_head *);

/* Stores the head if it is newer. The caller holds the folder's lock. */
void	larch_head_save(int dir, const u_char device[LARCH_ID_LEN],
	    const struct larch_head *);

#endif /* LARCH_DEVICE_HEAD_FILE_H */
