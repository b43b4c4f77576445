/* SPDX-License-Identifier: ISC */
/*
 * A letter is a message from one log of a run to another, sealed under a key
 * that only those two have. Its address is the cipher's nonce, so never seal
 * two letters with one address under one key.
 */

#ifndef LARCH_RELAY_LETTER_H
#define LARCH_RELAY_LETTER_H

#include "larch/relay/fault.h"
#include "larch/relay/hello.h"

#define RUN_TAG_LEN	16

/* A dealer's is the longest: a hash, and a share for each device. */
#define RUN_MAX_LETTER \
	(LARCH_HASH_LEN + LARCH_MAX_DEVICES * LARCH_SCALAR_LEN + RUN_TAG_LEN)

struct run_letter {
	uint32_t round, from, to;
	struct sshbuf *sealed;
};

/* The letters of one round to one party, or from one. All zero when empty. */
struct run_mail {
	uint32_t count;
	struct run_letter letters[RUN_MAX_PARTIES];
};

/*
 * Gives the letter, whose address is set, a new buffer with the sealed text.
 * Returns 0 or SSH_ERR_ALLOC_FAIL.
 */
int	run_letter_seal(struct run_letter *, const u_char key[RUN_KEY_LEN],
	    const u_char id[LARCH_HASH_LEN], const struct sshbuf *text)
	    __attribute__((warn_unused_result));

/* Appends the text. Returns 0, LARCH_E_WRONG_KEY or SSH_ERR_ALLOC_FAIL. */
int	run_letter_open(struct sshbuf *text, const struct run_letter *,
	    const u_char key[RUN_KEY_LEN], const u_char id[LARCH_HASH_LEN])
	    __attribute__((warn_unused_result));

/*
 * These check that the mail has exactly the letters that are due to the party
 * in this round, or due from it. They return 0, or -1 and blame the sender.
 */
int	run_mail_check_to(const struct run_mail *,
	    const struct run_description *, uint32_t round, uint32_t party,
	    struct run_fault *) __attribute__((warn_unused_result));
int	run_mail_check_from(const struct run_mail *,
	    const struct run_description *, uint32_t round, uint32_t party,
	    struct run_fault *) __attribute__((warn_unused_result));

/* Frees the letters' buffers. */
void	run_mail_clear(struct run_mail *);

#endif /* LARCH_RELAY_LETTER_H */
