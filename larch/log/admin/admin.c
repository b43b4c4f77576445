/* SPDX-License-Identifier: ISC */
/* The operator's commands that change an account, or the log's TLS key. */

#include "includes.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/owner/code.h"
#include "larch/log/store/folder.h"
#include "larch/log/admin/label.h"
#include "larch/log/admin/larchd.h"
#include "larch/log/admin/lookup.h"
#include "larch/log/net/tls.h"

void
larchd_open(struct folder *f, const struct options *o)
{
	folder_open(f, o->state, o->database, NULL, 0);
	folder_require_live(f);
}

void
larchd_must(struct store *s, int r)
{
	if (r != 0)
		fatal("%s", db_error(s->db));
}

/* Could a device connect to this? Brackets mark an IPv6 address. */
static int
host_valid(char *host)
{
	struct in6_addr v6;
	struct in_addr v4;

	if (*host == '[')
		return inet_pton(AF_INET6, cleanhostname(host), &v6) == 1 &&
		    !IN6_IS_ADDR_UNSPECIFIED(&v6);
	if (host[strspn(host, "0123456789.")] == '\0')
		return inet_pton(AF_INET, host, &v4) == 1 &&
		    v4.s_addr != htonl(INADDR_ANY);
	return valid_domain(host, 0, NULL);
}

char *
larchd_parse_url(const char *text, char url[LARCH_MAX_URL + 1])
{
	size_t len = strlcpy(url, text, LARCH_MAX_URL + 1);
	char *authority, *host, *port;

	if (len > 0 && len <= LARCH_MAX_URL && url[len - 1] == '/')
		url[len - 1] = '\0';
	if (len > LARCH_MAX_URL || !larch_url_valid(url))
		fatal("--url takes the address that devices will use, as "
		    "https://HOST:PORT");
	port = authority = xstrdup(url + strlen("https://"));
	authority[strcspn(authority, "/")] = '\0';
	if ((host = hpdelim(&port)) == NULL || !host_valid(host))
		fatal("--url must name a host that devices can reach, with an "
		    "IPv6 address in square brackets");
	if (port != NULL && strtonum(port, 1, 65535, NULL) == 0)
		fatal("--url takes a port from 1 to 65535");
	/* host_valid() has cut off the closing bracket. */
	host = xstrdup(host + (*host == '['));
	free(authority);
	return host;
}

static void
set_suspended(const struct options *o, int suspended)
{
	struct account_row a;
	struct folder f;

	larchd_open(&f, o);
	larchd_must(&f.store, store_begin(&f.store, 1));
	lookup_account(&f.store, o->operand, &a);
	a.suspended = suspended;
	larchd_must(&f.store,
	    store_end(&f.store, store_account_save(&f.store, &a)));
	printf("Account %s is %s.\n", lookup_name(&a).s,
	    suspended ? "suspended" : "active");
	folder_close(&f);
}

void
larchd_suspend(const struct options *o)
{
	set_suspended(o, 1);
}

void
larchd_resume(const struct options *o)
{
	set_suspended(o, 0);
}

void
larchd_label(const struct options *o)
{
	char label[STORE_MAX_LABEL + 1] = "";
	const struct label_holder *holder;
	struct labels labels;
	struct account_row a;
	struct folder f;
	const char *fault;
	uint64_t now = time(NULL);

	if (*o->second_operand != '\0' &&
	    (fault = label_read(label, o->second_operand)) != NULL)
		fatal("the label %s", fault);
	larchd_open(&f, o);
	larchd_must(&f.store, store_begin(&f.store, 1));
	lookup_account(&f.store, o->operand, &a);
	lookup_labels(&f.store, &labels);
	if ((holder = lookup_holder(&labels, label, a.number)) != NULL)
		lookup_refuse_taken(holder);
	free(labels.holders);
	larchd_must(&f.store, store_end(&f.store, store_label_set(&f.store,
	    a.number, label, MAXIMUM(now, a.labelled + 1))));
	if (*label == '\0')
		printf("Account %" PRIu64 " has no label.\n", a.number);
	else
		printf("Account %" PRIu64 " has the label \"%s\".\n", a.number,
		    label);
	folder_close(&f);
}

/* A fatal() leaves the transaction unfinished, and so changes nothing. */
static int
confirm_owner(struct store *store, struct account_row *a,
    const u_char key[LARCH_ID_LEN])
{
	struct account_row owned;
	int r;

	if (a->restored == 0)
		fatal("account %" PRIu64 " has never been restored, so it "
		    "needs no confirmation", a->number);
	if ((r = store_account_find(store, key, &owned)) == DB_NO_ROW ||
	    (r == 0 && owned.number != a->number))
		fatal("that is not an owner's key of account %" PRIu64 "; ask "
		    "the owner for the line that \"ssh-larch approve --owner "
		    "--restored\" prints", a->number);
	if (r != 0)
		return r;
	memcpy(a->confirmed, key, sizeof(a->confirmed));
	return store_account_save(store, a);
}

void
larchd_confirm_owner(const struct options *o)
{
	struct account_row a;
	u_char key[LARCH_ID_LEN];
	struct folder f;

	if (!lookup_hex(o->second_operand, key, sizeof(key)))
		fatal("KEY-ID takes the %d hexadecimal digits that the owner "
		    "was shown", 2 * LARCH_ID_LEN);
	larchd_open(&f, o);
	larchd_must(&f.store, store_begin(&f.store, 1));
	lookup_account(&f.store, o->operand, &a);
	larchd_must(&f.store,
	    store_end(&f.store, confirm_owner(&f.store, &a, key)));
	printf("That key may now open account %s. Its owner runs\n"
	    "\"ssh-larch approve --owner --restored\" again.\n",
	    lookup_name(&a).s);
	folder_close(&f);
}

void
larchd_acknowledge(const struct options *o)
{
	struct folder f;
	int r;

	larchd_open(&f, o);
	if ((r = store_begin(&f.store, 1)) == 0)
		r = store_acknowledge(&f.store);
	if (store_end(&f.store, r) != 0)
		fatal("%s", db_error(f.store.db));
	printf("The health check no longer reports a step back in time.\n");
	folder_close(&f);
}

void
larchd_rotate(const struct options *o)
{
	struct tls old = { 0 };
	struct folder f;
	char *path, *host = NULL, url[LARCH_MAX_URL + 1];
	int known;

	if (o->url != NULL)
		host = larchd_parse_url(o->url, url);
	larchd_open(&f, o);
	old.cert = old.key = path = folder_file(&f, FOLDER_TLS);
	known = access(path, F_OK) == 0 && tls_load(&old) == 0;
	tls_generate(path, 1, host, known ? &old : NULL);
	free(host);
	if (known && store_tls_withdraw(&f.store, old.pin) != 0)
		fatal("%s", db_error(f.store.db));
	printf("%s has a new key. A larchd that uses it switches within a "
	    "second,\nand devices follow by themselves.\n", path);
	SSL_CTX_free(old.ctx);
	free(path);
	folder_close(&f);
}
