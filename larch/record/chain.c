/* SPDX-License-Identifier: ISC */
/* The running hash over a device's records. */

#include "includes.h"

#include <string.h>

#include "sshbuf.h"

#include "crypto/hash.h"
#include "larch/record/chain.h"

void
larch_stub_make(struct larch_stub *stub, const struct larch_record *record)
{
	uint32_t index = record->kind == LARCH_RECORD_DEALT ?
	    record->dealt.index : 0;

	larch_record_digest(record, stub->digest);
	POKE_U32(stub->index, index);
	POKE_U64(stub->time, record->time);
	memcpy(stub->address, record->address, sizeof(stub->address));
}

void
larch_chain_add_stub(struct larch_chain *chain, const struct larch_stub *stub)
{
	struct hash h;

	hash_init(&h, "larch-v1 chain");
	hash_string(&h, chain->head, sizeof(chain->head));
	hash_string(&h, stub->digest, sizeof(stub->digest));
	hash_string(&h, stub->time, sizeof(stub->time));
	hash_string(&h, stub->address, sizeof(stub->address));
	hash_final(&h, chain->head);
	chain->count++;
}

void
larch_chain_add(struct larch_chain *chain, const struct larch_record *record)
{
	struct larch_stub stub;

	larch_stub_make(&stub, record);
	larch_chain_add_stub(chain, &stub);
}

int
larch_chain_equal(const struct larch_chain *a, const struct larch_chain *b)
{
	return a->count == b->count &&
	    memcmp(a->head, b->head, sizeof(a->head)) == 0;
}

void
larch_codec_chain(struct larch_codec *c, struct larch_chain *chain)
{
	larch_codec_u64(c, &chain->count);
	larch_codec_fixed(c, chain->head);
}
