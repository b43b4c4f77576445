/* SPDX-License-Identifier: ISC */
/* Wrappers around the live scheme's arithmetic. */

#include "includes.h"

#include <string.h>

#include "larch/scheme/live/log/answer.h"
#include "regress/unittests/larchd/live.h"

#define WRAPS(name)	__typeof__(name) __real_##name, __wrap_##name

WRAPS(paillier_generate);
WRAPS(paillier_decrypt);
WRAPS(commit_generate);
WRAPS(live_ask_fault);
WRAPS(live_offer_make);
WRAPS(live_query_fault);

struct probe probe;

int
__wrap_paillier_generate(struct paillier_public *public,
    struct paillier_key *key)
{
	static struct paillier_public first_public;
	static struct paillier_key first_key;

	if (probe.keys++ == 0 &&
	    __real_paillier_generate(&first_public, &first_key) != 0)
		return -1;
	if (probe.while_making != NULL)
		probe.while_making();
	*public = first_public;
	*key = first_key;
	return 0;
}

int
__wrap_paillier_decrypt(struct scalar *out, const struct paillier *key,
    const struct big *c)
{
	probe.decryptions++;
	if (probe.while_decrypting != NULL)
		probe.while_decrypting();
	return __real_paillier_decrypt(out, key, c);
}

int
__wrap_commit_generate(struct commit_key *key)
{
	static struct commit_key first;
	static int calls;

	if (calls++ == 0 && __real_commit_generate(&first) != 0)
		return -1;
	*key = first;
	return 0;
}

const struct commit_key *
laptop_commit_key(void)
{
	static struct commit_key key;
	static int calls;

	if (calls++ == 0)
		ASSERT_INT_EQ(__real_commit_generate(&key), 0);
	return &key;
}

const char *
__wrap_live_ask_fault(const struct live_ask *a, const struct live_pair *pair)
{
	probe.ask_checks++;
	return __real_live_ask_fault(a, pair);
}

int
__wrap_live_offer_make(struct live_offer *offer, struct live_key *key,
    const struct paillier_public *public, const struct live_pair *pair,
    const struct live_ask *a, const struct commit_key *ours,
    const struct scalar *x)
{
	struct live_parameters *p = &offer->parameters;
	struct big d, beta, share;
	struct paillier k;

	if (probe.proving)
		return __real_live_offer_make(offer, key, public, pair, a, ours,
		    x);
	paillier_load(&k, &key->paillier);
	big_pad_scalar(&d, x, 64);
	big_random(&beta, LIVE_ENC_SECRET_BITS);
	BIG_STORE(key->opening[0], &d);
	BIG_STORE(key->opening[1], &beta);
	paillier_encrypt(&share, &k, &d, &beta, NULL, NULL, 0);
	BIG_STORE(p->share, &share);
	p->paillier = *public;
	p->commit = ours->public;
	live_context(key->context, pair, &a->commit, p);
	key->device = a->commit;
	return 0;
}

const char *
__wrap_live_query_fault(struct live_checked *checked, struct live_nonce *nonce,
    const struct live_verifier *v, const struct live_key *key,
    const struct live_signer *signer, const struct live_claim *claim,
    const struct live_query *query)
{
	probe.query_checks++;
	if (probe.while_checking != NULL)
		probe.while_checking();
	return __real_live_query_fault(checked, nonce, v, key, signer, claim,
	    query);
}
