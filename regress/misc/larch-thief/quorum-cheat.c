/* SPDX-License-Identifier: ISC */
/*
 * Every way that we know for a thief and a minority of the logs to get a
 * signature without its true record at an honest log. Each is paired with an
 * honest try that works, so a cheat cannot fail just because the thief is
 * broken.
 */

#include "includes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "log.h"

#include "larch/device/clock.h"
#include "larch/relay/description.h"
#include "regress/misc/larch-thief/quorum.h"

static struct gang *g;
static uint32_t first, second;		/* the positions of two honest logs */
static uint32_t lone, pair;		/* quorums with one and with both */
static struct heist a, b;

static void
begin(char **args)
{
	g = gang_form(args);
	first = __builtin_ctz(g->honest);
	second = __builtin_ctz(g->honest & ~RUN_BIT(first));
	lone = g->liars | RUN_BIT(first);
	pair = (g->liars & (g->liars - 1)) | RUN_BIT(first) | RUN_BIT(second);
}

/* Only an answer adds a record, and every answer does. */
static void
expect(struct heist *h, uint32_t position, int expected)
{
	uint64_t before = gang_records(g);
	int error = heist_send(h, g, position);

	if (error != expected)
		fatal("log %u: outcome %d, expected %d", position + 1, error,
		    expected);
	REQUIRE(gang_records(g) == before + (error == LARCH_OK));
}

static void
ask(struct heist *h, uint32_t position, int expected)
{
	heist_prove(h, g, position);
	expect(h, position, expected);
}

static void
sign_with_one_honest_log(void)
{
	heist_begin(&a, g, lone);
	heist_prove(&a, g, first);
	REQUIRE(!heist_succeeds(&a, g, first));
	expect(&a, first, LARCH_OK);
	REQUIRE(heist_succeeds(&a, g, first));
	printf("recorded: a signature with one honest log\n");
}

/* Two signatures from one presignature would give x. */
static void
use_it_again(void)
{
	expect(&a, first, LARCH_ERR_INDEX_USED);
	heist_again(&b, g, &a);
	ask(&b, first, LARCH_ERR_INDEX_USED);
	REQUIRE(heist_fetch(&b, g, first) == LARCH_ERR_INDEX_USED);
	printf("refused: a presignature twice\n");

	REQUIRE(heist_fetch(&b, g, second) == LARCH_ERR_NO_PRESIGNATURE);
	b.requests[second] = b.requests[first];
	memcpy(larch_quorum_sign_of(&b.requests[second])->want.setup,
	    g->setups[second], HASH_LEN);
	expect(&b, second, LARCH_ERR_NO_PRESIGNATURE);
	printf("refused: a presignature with another quorum\n");
}

/* Each honest log makes a quorum with the liars, but for the other's pad. */
static void
split_the_honest_logs(void)
{
	heist_begin(&a, g, pair);
	ask(&a, first, LARCH_OK);
	REQUIRE(!heist_succeeds(&a, g, first));
	ask(&a, second, LARCH_OK);
	REQUIRE(heist_succeeds(&a, g, first) && heist_succeeds(&a, g, second));
	printf("recorded: one request to two honest logs\n");

	heist_begin(&a, g, pair);
	heist_again(&b, g, &a);
	ask(&a, first, LARCH_OK);
	ask(&b, second, LARCH_OK);
	a.shares[second] = b.shares[second];
	b.shares[first] = a.shares[first];
	REQUIRE(!heist_succeeds(&a, g, first));
	REQUIRE(!heist_succeeds(&b, g, second));
	printf("useless: different requests to two honest logs\n");
}

static void
name_another_key(void)
{
	struct scalar wanted, other;

	heist_begin(&a, g, lone);
	wanted = a.claim.y;
	scalar_random(&other);
	attempt_record(&a.claim, &other);
	ask(&a, first, LARCH_ERR_PROOF);
	printf("refused: a record for another key\n");

	a.claim.y = other;
	ask(&a, first, LARCH_OK);
	REQUIRE(heist_succeeds(&a, g, first));
	a.claim.y = wanted;
	REQUIRE(!heist_succeeds(&a, g, first));
	printf("useless: another key's answer, with the liars' help\n");
}

/* Its proof is sound, and the answer would serve for any key. */
static void
sign_zero(void)
{
	heist_begin(&a, g, lone);
	memset(a.claim.claim->h, 0, sizeof(a.claim.claim->h));
	ask(&a, first, LARCH_ERR_PROOF);
	printf("refused: h = 0\n");
	a.claim.claim->h[0] = 1;
	ask(&a, first, LARCH_OK);
	REQUIRE(heist_succeeds(&a, g, first));
}

void
quorum_cheat(char **args)
{
	begin(args);
	sign_with_one_honest_log();
	use_it_again();
	split_the_honest_logs();
	name_another_key();
	sign_zero();
}

/*
 * Gets as far as it can with a signature at each honest log, and with a batch.
 * Then it waits for the owner, and must be refused with that error everywhere.
 */
void
quorum_linger(char **args)
{
	static struct heist ready[LARCH_MAX_LOGS];
	int error = number(args[1]);
	struct smuggling *run;
	uint32_t i;

	begin(args + 2);
	sign_with_one_honest_log();
	RUN_FOREACH(i, g->honest) {
		heist_begin(&ready[i], g, g->liars | RUN_BIT(i));
		heist_prove(&ready[i], g, i);
	}
	run = smuggling_begin(g);
	printf("waiting\n");
	fflush(stdout);
	while (access(args[0], F_OK) == -1)
		larch_sleep_ms(20);

	RUN_FOREACH(i, g->honest) {
		REQUIRE(heist_send(&ready[i], g, i) == error);
		REQUIRE(heist_fetch(&ready[i], g, i) == error);
		REQUIRE(!heist_succeeds(&ready[i], g, i));
	}
	printf("refused: requests that were made before\n");
	REQUIRE((smuggling_end(run) & lone & g->honest) == 0);
	REQUIRE((smuggling_offer(g) & g->honest) == 0);
	printf("refused: presigning\n");
}

/* The first argument is a copy of the folder from before a switch. */
void
quorum_relabel(char **args)
{
	struct quorum_book old;
	uint32_t i;

	quorum_book_read(&old, &steal_state(args[0], NULL)->device);
	begin(args + 1);
	sign_with_one_honest_log();
	RUN_FOREACH(i, g->honest) {
		REQUIRE(quorum_supply_take(&old.supply, g->liars | RUN_BIT(i),
		    0, &a.place) == 0);
		REQUIRE(heist_fetch(&a, g, i) == LARCH_ERR_NO_PRESIGNATURE);
	}
	printf("refused: an old presignature in the new epoch\n");
}
