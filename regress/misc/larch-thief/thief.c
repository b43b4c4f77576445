/* SPDX-License-Identifier: ISC */
/* Someone who has all of a device's state, and follows no rule of its own. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>
#include <sodium.h>

#include "log.h"
#include "xmalloc.h"

#include "larch/device/clock.h"
#include "larch/scheme/dealt/ecdsa.h"
#include "larch/scheme/device.h"
#include "regress/misc/larch-thief/thief.h"

/* With so little time, the client makes no second attempt. */
#define ONE_ATTEMPT_MS	500

struct larch_device_info
status(struct thief *t)
{
	struct larch_request req = { .route = LARCH_STATUS };
	struct larch_reply rep;

	if (larch_call(&t->device.links[0].client, &req, &rep) != 0)
		fatal("%s", t->notice.text);
	return rep.device;
}

struct thief *
steal_state(const char *home, const char *url)
{
	struct thief *t = xcalloc(1, sizeof(*t));

	if (larch_device_init(&t->device, larch_device_schemes,
	    home, &t->notice) != 0 ||
	    larch_device_load(&t->device, LARCH_STATE) != 0)
		fatal("%s", t->notice.text);
	if (url != NULL)
		strlcpy(t->device.links[0].view.log.url, url, LARCH_MAX_URL +
		    1);
	randombytes_buf(t->y, sizeof(t->y));
	REQUIRE(larch_ecdsa_public(t->public, t->device.state.share,
	    t->y) == 0);
	return t;
}

struct thief *
steal(const char *home, const char *url)
{
	struct thief *t = steal_state(home, url);

	REQUIRE((t->batch = larch_supply_peek(&t->device.state.dealt,
	    &t->index)) != NULL);
	t->index = status(t).next;
	return t;
}

void
make_request(struct thief *t, struct larch_request *req)
{
	const struct larch_state *state = &t->device.state;

	memset(req, 0, sizeof(*req));
	req->route = LARCH_SIGN;
	larch_sign_of(req)->record.dealt.index = t->index;
	larch_ecdsa_begin(larch_sign_of(req)->e1, t->y, t->batch->seed,
	    t->index);
	REQUIRE(larch_sign_make(larch_sign_of(req), &state->enrolment,
	    state->archive_key, APPLICATION, (const u_char *)"", 0) == 0);
}

int
submit(struct thief *t, const struct larch_request *req,
    struct larch_answer *answer)
{
	struct larch_client *client = &t->device.links[0].client;
	struct larch_reply rep;
	int r;

	larch_client_close(client);
	if (t->impatient)
		client->deadline = larch_now_ms() + ONE_ATTEMPT_MS;
	r = larch_exchange(client, req, &rep);
	client->deadline = 0;
	*answer = *larch_answer_of(&rep);
	return r != 0 ? NO_REPLY : (int)rep.error;
}

int
completes(const struct thief *t, const struct larch_sign *sign,
    const struct larch_answer *answer)
{
	u_char s[LARCH_SCALAR_LEN];

	return larch_ecdsa_finish(s, answer, sign, t->public,
	    t->batch->seed) == 0;
}

int
main(int argc, char **argv)
{
	static const struct {
		const char *name, *usage;
		int args;
		void (*run)(char **);
	} commands[] = {
		{ "misname", "HOME KEY NAME", 3, misname },
		{ "vouch-again", "HOME KEY NAME CODE", 4, vouch_again },
		{ "own-archive", "HOME", 1, own_archive },
		{ "cheat", "HOME OTHER-HOME", 2, cheat },
		{ "resume", "HOME URL", 2, resume },
		{ "race", "HOME OTHER-URL ROUNDS", 3, race },
		{ "waver", "HOME STOP-FILE", 2, waver },
		{ "pester", "HOME STOP-FILE", 2, pester },
		{ "rush", "LOGINS-EACH HOME...", 2, rush },
		{ "compare", "HOME HOME PAIRS", 3, compare },
		{ "live-cheat", "HOME OTHER-HOME", 2, live_cheat },
		{ "live-order", "HOME ASK-FILE", 2, live_order },
		{ "live-collect", "HOME URL ASK-FILE", 3, live_collect },
		{ "live-persist", "HOME STOP-FILE", 2, live_persist },
		{ "live-compare", "HOME HOME PAIRS", 3, live_compare },
		{ "overtake", "HOME LOGINS", 2, overtake },
		{ "pile", "HOME COUNT FIRST-TIME", 3, pile },
		{ "quorum-cheat", "HOME LOOT...", 2, quorum_cheat },
		{ "quorum-linger", "GO-FILE ERROR HOME LOOT...", 4,
		    quorum_linger },
		{ "quorum-relabel", "OLD-HOME HOME LOOT...", 3,
		    quorum_relabel },
		{ "quorum-carry", "HOME LOOT...", 2, quorum_carry },
		{ "quorum-abandon", "HOME LOOT...", 2, quorum_abandon },
	};
	size_t i, n = sizeof(commands) / sizeof(*commands);

	log_init("larch-thief", SYSLOG_LEVEL_INFO, SYSLOG_FACILITY_USER, 1);
	signal(SIGPIPE, SIG_IGN);
	unsetenv("LARCH_HOME");
	REQUIRE(sodium_init() != -1 && curl_global_init(CURL_GLOBAL_ALL) == 0);
	for (i = 0; i < n; i++) {
		if (argc >= 2 + commands[i].args &&
		    strcmp(argv[1], commands[i].name) == 0) {
			commands[i].run(argv + 2);
			return 0;
		}
	}
	for (i = 0; i < n; i++)
		error("usage: larch-thief %s %s", commands[i].name,
		    commands[i].usage);
	return 2;
}
