/* SPDX-License-Identifier: ISC */
/* ssh-larch adopt: moves hosts onto split keys. adoption.h has the steps. */

#include "includes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "xmalloc.h"

#include "larch/cli/fleet/adopt-report.h"
#include "larch/cli/prompt.h"
#include "util/printable.h"

struct step {
	struct adopter *adopter;
	void (*run)(struct adopter *, struct adoption *);
	const char *done;	/* for the progress line, or NULL */
	size_t count;
};

static void
run_one(void *arg, size_t i)
{
	struct step *s = arg;
	struct adopter *a = s->adopter;
	struct adoption *h = &a->hosts[i];
	int skipped = h->fault.text[0] != '\0';
	char *name;

	if (!skipped)
		s->run(a, h);
	pthread_mutex_lock(&a->mutex);
	s->count++;
	/* The line would land in the middle of a prompt. */
	if (s->done != NULL && !skipped &&
	    !hosts_runner_asking(&a->fleet.runner)) {
		name = printable_copy(h->where->name);
		fprintf(stderr, "[%zu/%zu] %s: %s\n", s->count, a->n, name,
		    h->fault.text[0] == '\0' ? s->done : "not done; see below");
		free(name);
	}
	pthread_mutex_unlock(&a->mutex);
}

static void
run_step(struct adopter *a, void (*run)(struct adopter *, struct adoption *),
    const char *done)
{
	struct step s = { a, run, done, 0 };

	hosts_runner_each(a->n, run_one, &s);
}

/* Has an earlier host already brought its key to this name? */
static int
alias_is_taken(const struct adopter *a, const struct adoption *h,
    const struct hosts_settings *alias)
{
	const struct adoption *other;
	size_t i;

	for (other = a->hosts; other < h; other++) {
		for (i = 0; i < other->naliases; i++) {
			if (other->aliases[i] == alias)
				return 1;
		}
	}
	return 0;
}

/* The aliases share a notice, so their blocks are written all or none. */
static void
configure(struct adopter *a)
{
	struct larch_notice alias_fault = { "" };
	struct hosts_edit edit = { 0 };
	struct adoption *h;
	size_t i;

	for (h = a->hosts; h < a->hosts + a->n; h++) {
		if (h->stage != ADOPTION_TRIED)
			continue;
		adoption_add_key_block(&edit, h, h->where, &h->fault);
		if (h->narrowed)
			adoption_add_narrow_block(&edit, h);
	}
	for (h = a->hosts; h < a->hosts + a->n; h++) {
		for (i = 0; i < h->naliases; i++) {
			if (!alias_is_taken(a, h, h->aliases[i]))
				adoption_add_key_block(&edit, h, h->aliases[i],
				    &alias_fault);
		}
	}
	hosts_edit_apply(&edit, &a->fleet.config, &a->fleet.runner, &a->backup);
	hosts_edit_clear(&edit);
	for (h = a->hosts; h < a->hosts + a->n; h++) {
		if (h->stage == ADOPTION_TRIED && h->fault.text[0] == '\0')
			h->stage = ADOPTION_CONFIGURED;
		h->unready = h->stage < ADOPTION_CONFIGURED;
		if (h->naliases > 0 && alias_fault.text[0] != '\0')
			larch_warn(&h->hold, "%s needs it too. %s",
			    h->aliases[0]->name, alias_fault.text);
	}
}

/* May another name for the same file have removed this host's old key? */
static int
lost_old_key(const struct adopter *a, const struct adoption *h)
{
	const struct adoption *other;

	for (other = a->hosts; other < a->hosts + a->n; other++) {
		if (other->retiring && hosts_authorized_find(&other->authorized,
		    h->key.fingerprint) != NULL)
			return 1;
	}
	return 0;
}

/* Takes out blocks that are no longer needed, or that let nobody in. */
static void
take_back(struct adopter *a)
{
	struct hosts_edit edit = { .remove = 1 };
	struct adoption *h;
	size_t i;

	for (h = a->hosts; h < a->hosts + a->n; h++) {
		if (h->widen)
			adoption_add_narrow_block(&edit, h);
		if (!h->undo || lost_old_key(a, h))
			continue;
		adoption_add_key_block(&edit, h, h->where, &h->fault);
		if (h->narrowed)
			adoption_add_narrow_block(&edit, h);
		for (i = 0; i < h->naliases; i++) {
			if (!alias_is_taken(a, h, h->aliases[i]))
				adoption_add_key_block(&edit, h, h->aliases[i],
				    &h->fault);
		}
	}
	hosts_edit_apply(&edit, &a->fleet.config, &a->fleet.runner, &a->backup);
	hosts_edit_clear(&edit);
}

static void
run_steps(struct adopter *a)
{
	run_step(a, adoption_install, a->dry_run ? "logged in" :
	    "the split key logs in");
	if (a->dry_run)
		return;
	fleet_reload_keys(&a->fleet);
	if (a->retire) {
		adoption_list_others(a);
		run_step(a, adoption_find_aliases, NULL);
	}
	configure(a);
	run_step(a, adoption_finish, "logins are recorded");
	take_back(a);
}

static int
read_names(struct adopter *a, struct hosts_list *names)
{
	struct cli *cli = a->fleet.cli;
	char **arg;

	for (arg = cli->args; *arg != NULL; arg++)
		hosts_list_add_new(names, *arg);
	if (names->n == 0)
		hosts_list_extend(names, &a->fleet.config.names);
	if (names->n == 0)
		return larch_fail(&cli->notice, "%s names no host, other than "
		    "by patterns. Give the hosts as arguments.",
		    a->fleet.config.path);
	return 0;
}

static void
check_name(struct adoption *h)
{
	const char *name = h->where->name, *colon = strchr(name, ':');

	/* An IPv6 address has more colons than one. */
	if (!hosts_config_is_concrete(name) || strlen(name) > LARCH_MAX_NAME ||
	    (colon != NULL && colon == strrchr(name, ':')))
		larch_warn(&h->fault, "Name a host as HOST or USER@HOST, in at "
		    "most %d bytes, with no pattern or port. A port goes into "
		    "the host's entry in the configuration.", LARCH_MAX_NAME);
	else
		h->fault = h->where->fault;
}

/* Hosts that the user named need no consent, unless keys will be removed. */
static int
get_consent(struct adopter *a)
{
	struct cli *cli = a->fleet.cli;
	size_t i;

	if (a->dry_run || cli->option[OPT_YES] != NULL ||
	    (cli->args[0] != NULL && !a->retire))
		return 0;
	puts("These hosts will each get a split key:");
	for (i = 0; i < a->n; i++)
		fleet_print("    ", a->hosts[i].where->name);
	if (a->retire)
		puts("Once it works, the key that you log in with today will "
		    "be removed there.");
	if (prompt_agreed("Go on?"))
		return 0;
	return larch_fail(&cli->notice, "Nothing was changed.%s",
	    prompt_possible() ? "" : " There is no terminal to ask on: to go "
	    "on, add --yes.");
}

/* One passphrase serves every new key. --yes means that nothing is asked. */
static int
get_passphrase(struct adopter *a)
{
	struct cli *cli = a->fleet.cli;
	size_t i, wanted = 0;

	for (i = 0; i < a->n && !a->dry_run; i++) {
		wanted += a->hosts[i].fault.text[0] == '\0' &&
		    !adoption_has_key(a, &a->hosts[i]);
	}
	if (cli->option[OPT_PASSPHRASE] == NULL &&
	    (wanted == 0 || cli->option[OPT_YES] != NULL))
		return 0;
	if ((a->passphrase = prompt_passphrase(cli)) == NULL)
		return -1;
	hosts_runner_teach(&a->fleet.runner, a->passphrase);
	return 0;
}

static int
adopt(struct adopter *a, const struct hosts_table *table)
{
	struct cli *cli = a->fleet.cli;
	size_t i;
	int lock = -1, r = -1;

	a->n = table->n;
	a->hosts = xcalloc(a->n, sizeof(*a->hosts));
	for (i = 0; i < a->n; i++) {
		a->hosts[i].where = &table->rows[i];
		check_name(&a->hosts[i]);
	}
	if (get_consent(a) == 0 && (a->dry_run ||
	    (lock = hosts_memo_lock(&cli->device, &cli->notice)) != -1) &&
	    get_passphrase(a) == 0) {
		cli_tell(&cli->notice);
		run_steps(a);
		r = adopt_report(a, fleet_name_width(table));
	}
	larch_file_close(lock);
	for (i = 0; i < a->n; i++) {
		hosts_authorized_clear(&a->hosts[i].authorized);
		free(a->hosts[i].public);
		free(a->hosts[i].aliases);
	}
	free(a->hosts);
	return r;
}

int
cli_adopt(struct cli *cli)
{
	struct adopter a = {
		.retire = cli->option[OPT_RETIRE] != NULL,
		.dry_run = cli->option[OPT_DRY_RUN] != NULL,
		.files = PTHREAD_RWLOCK_INITIALIZER,
		.mutex = PTHREAD_MUTEX_INITIALIZER
	};
	struct hosts_table table = { 0 };
	struct hosts_list names = { 0 };
	int r;

	if ((r = fleet_open(&a.fleet, cli)) == 0 &&
	    (r = read_names(&a, &names)) == 0) {
		hosts_table_load(&table, &a.fleet.runner, &names);
		r = adopt(&a, &table);
	}
	if (a.passphrase != NULL)
		freezero(a.passphrase, strlen(a.passphrase));
	free(a.backup);
	hosts_table_clear(&a.others);
	hosts_table_clear(&table);
	hosts_list_clear(&names);
	fleet_close(&a.fleet);
	return r;
}
