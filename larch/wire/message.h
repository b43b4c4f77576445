/* SPDX-License-Identifier: ISC */
/*
 * The framing of PROTOCOL.larch's requests and replies. The _put and _get
 * functions check form, limits and signatures. Who may ask for what is up to
 * the log.
 *
 * The unions below name only the messages of larch/wire itself. A scheme or a
 * credential keeps its own structure in "body", as an address is kept in a
 * sockaddr_storage, and so adds nothing to this file.
 */

#ifndef LARCH_WIRE_MESSAGE_H
#define LARCH_WIRE_MESSAGE_H

#include "larch/record/key-entry.h"
#include "larch/wire/account.h"
#include "larch/wire/identity.h"
#include "larch/wire/route.h"
#include "larch/wire/share.h"

struct larch_body {
	uint64_t room[288];
};

struct larch_request {
	enum larch_route route;
	/* Set by larch_request_get(), for a signed route. */
	u_char signer[LARCH_ID_LEN];
	u_char digest[LARCH_HASH_LEN];	/* equal for identical requests only */

	u_char device[LARCH_ID_LEN];	/* the one that an owner means */
	union {
		struct larch_body body;
		u_char challenge[LARCH_HASH_LEN];
		struct larch_sealed_name name;
		struct larch_sealed_entry entry;
		struct {
			uint64_t skip;	/* entries to leave out */
			uint32_t max;
		} page;
	};
};

struct larch_reply {
	enum larch_route route;
	enum larch_error error;
	char text[LARCH_MAX_TEXT + 1];	/* with an error; may be empty */

	uint32_t count;			/* of the elements of an array */
	union {
		struct larch_body body;
		struct larch_identity identity;
		struct larch_device_info device;
		struct larch_sealed_name *names;
		struct larch_sealed_entry *entries;
		struct larch_record *records;
		uint64_t expires;
	};
};

/*
 * Defines larch_NAME_of(), which gives the body of a request or a reply as a
 * struct larch_NAME. As with strchr(), the result loses the argument's const.
 */
#define LARCH_BODY(name, message) \
	static inline struct larch_##name * \
	larch_##name##_of(const struct larch_##message *m) \
	{ \
		return (struct larch_##name *)&m->body; \
	} \
	_Static_assert(sizeof(struct larch_##name) <= \
	    sizeof(struct larch_body), "the message fits into a body")

/*
 * A format, as a row of routes.h names it. "code" writes or reads the fields.
 * "release", if there is one, frees what reading allocated. It must also cope
 * with a message that is all zero or was only partly read.
 */
struct larch_request_format {
	void	(*code)(struct larch_codec *, struct larch_request *);
	void	(*release)(struct larch_request *);
};

struct larch_reply_format {
	void	(*code)(struct larch_codec *, struct larch_reply *);
	void	(*release)(struct larch_reply *);
};

#define LARCH_REQUEST_FORMAT(name) \
	const struct larch_request_format larch_request_format_##name
#define LARCH_REPLY_FORMAT(name) \
	const struct larch_reply_format larch_reply_format_##name

/* The key may be NULL for LARCH_IDENTITY. */
int	larch_request_put(struct sshbuf *, const struct larch_request *,
	    const u_char log_id[LARCH_HASH_LEN], const struct larch_key *);

/*
 * Checks the signature before it parses the body: SSH_ERR_SIGNATURE_INVALID
 * if that fails. The signer is whoever holds some key: look it up.
 */
int	larch_request_get(struct sshbuf *, enum larch_route,
	    const u_char log_id[LARCH_HASH_LEN], struct larch_request *);

/* A reply with an error needs no route. */
int	larch_reply_put(struct sshbuf *, const struct larch_reply *);
int	larch_reply_get(struct sshbuf *, enum larch_route,
	    struct larch_reply *);

/* These free() the route's array or proof, and wipe the structure. */
void	larch_request_clear(struct larch_request *);
void	larch_reply_clear(struct larch_reply *);

#endif /* LARCH_WIRE_MESSAGE_H */
