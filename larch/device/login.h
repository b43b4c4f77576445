/* SPDX-License-Identifier: ISC */
/* Using a split key: all that the helper and the provider need. */

#ifndef LARCH_DEVICE_LOGIN_H
#define LARCH_DEVICE_LOGIN_H

#include "larch/device/device.h"
#include "larch/device/handle.h"

struct larch_split_key {
	const char *application;
	const u_char *handle;
	size_t handle_len;
};

struct larch_signature {
	u_char r[LARCH_SCALAR_LEN], s[LARCH_SCALAR_LEN];
};

/* One signature in the making, as a scheme sees it. */
struct larch_login {
	struct larch_device device;	/* loaded */
	struct larch_handle handle;
	const char *application;
	const u_char *message;		/* NULL if only its digest is known */
	size_t len;
	u_char digest[LARCH_HASH_LEN];	/* what ECDSA signs */
	struct larch_note note;		/* for the record */
	void *work;			/* zeroed before, and wiped after */

	/* "finish" sets these from the log's answer. */
	struct larch_record record;	/* with its time and address */
	struct larch_chain chain;	/* which ends in that record */
};

/*
 * Signs with an sk key and the logs. Returns 0, or -1 with a notice. The notice
 * may hold warnings on success too. Alarms are shown as larch_alert_login()
 * says. It may fork, and may run threads until it returns.
 */
int	larch_login(const struct larch_device_scheme *const *,
	    struct larch_signature *, const struct larch_split_key *,
	    const u_char *message, size_t len, struct larch_notice *);

/* The same with a plain key, which signs the message's SHA-256. */
int	larch_login_plain(const struct larch_device_scheme *const *,
	    struct larch_signature *, const struct larch_split_key *,
	    const u_char *message, size_t len, struct larch_notice *);

/* The same with a bare digest. The record's note names the program. */
int	larch_login_digest(const struct larch_device_scheme *const *,
	    struct larch_signature *, const struct larch_split_key *,
	    const u_char digest[LARCH_HASH_LEN], const char *program,
	    struct larch_notice *);

/*
 * Counts the key's signatures left in the schemes that can run out, without the
 * log or the lock.
 */
int	larch_logins_left(const struct larch_device_scheme *const *, uint32_t *,
	    const struct larch_split_key *, struct larch_notice *);

#endif /* LARCH_DEVICE_LOGIN_H */
