/* SPDX-License-Identifier: ISC */
/* ssh-larch add: loads the device's keys into the agent, each for its hosts. */

#include "includes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "authfd.h"
#include "hostfile.h"
#include "log.h"
#include "misc.h"
#include "ssh.h"
#include "sshbuf.h"
#include "ssherr.h"
#include "sshkey.h"
#include "xmalloc.h"

#include "glue/libssh/agent-call.h"
#include "glue/libssh/agent-protocol.h"
#include "larch/cli/fleet/fleet.h"
#include "larch/cli/format.h"

/* The name that ssh looks up in known_hosts. The caller frees it. */
static char *
known_as(const struct hosts_settings *s)
{
	const char *alias = hosts_setting(s, "hostkeyalias");

	if (*alias != '\0')
		return xstrdup(alias);
	return put_host_port(hosts_setting(s, "hostname"),
	    a2port(hosts_setting(s, "port")));
}

static int
has_host_key(const char *path, const char *name)
{
	struct hostkeys *keys = init_hostkeys();
	u_int i;
	int found = 0;

	load_hostkeys(keys, name, path, 0);
	for (i = 0; i < keys->num_entries; i++)
		found |= keys->entries[i].marker != MRK_REVOKE;
	free_hostkeys(keys);
	return found;
}

/*
 * Adds -H for each file that knows the host. "ssh -G" parts paths by spaces and
 * quotes none, so every run of words is tried as a path.
 */
static int
add_known_files(struct hosts_list *argv, const char *paths, const char *name)
{
	const char *start, *end;
	char *option;
	int found = 0;

	for (start = paths; *start != '\0'; start++) {
		if (*start != '/' || (start > paths && start[-1] != ' '))
			continue;
		for (end = start; *end != '\0';) {
			end += 1 + strcspn(end + 1, " ");
			xasprintf(&option, "-H%.*s", (int)(end - start), start);
			if (has_host_key(option + 2, name)) {
				hosts_list_add_new(argv, option);
				found = 1;
			}
			free(option);
		}
	}
	return found;
}

/* Adds the options that allow a host, if its key is known. Returns 1 if so. */
static int
allow_host(struct hosts_list *argv, const struct hosts_settings *s)
{
	char *option, *name;
	int found;

	if (s->lines.n == 0)
		return 0;
	name = known_as(s);
	found = add_known_files(argv, hosts_setting(s, "userknownhostsfile"),
	    name);
	found |= add_known_files(argv, hosts_setting(s, "globalknownhostsfile"),
	    name);
	if (found) {
		xasprintf(&option, "-h%s", name);
		hosts_list_add_new(argv, option);
		free(option);
	}
	free(name);
	return found;
}

/*
 * A key's hosts are those whose configuration names it, and the one that it is
 * named after. "allowed" gets their names.
 */
static void
constrain(struct hosts_list *argv, char **allowed,
    const struct hosts_table *table, const struct larch_listed_key *key)
{
	const struct hosts_settings *s;

	for (s = table->rows; s < table->rows + table->n; s++) {
		if ((strcasecmp(s->name, key->name) == 0 ||
		    hosts_key_rank(s, key->path) != 0) && allow_host(argv, s))
			xextendf(allowed, ", ", "%s", s->name);
	}
}

static int
add_key(const struct fleet *f, const struct hosts_table *table,
    const struct larch_listed_key *key, const char *provider)
{
	struct hosts_list argv = { 0 }, output = { 0 }, errors = { 0 };
	char *allowed = NULL;
	int status;

	format_put_column(key->name, 0);
	if (access(key->path, F_OK) == -1 && errno == ENOENT) {
		fleet_print(": left out, as its file is no longer at ",
		    key->path);
		return 0;
	}
	hosts_runner_program(&argv, "ssh-add");
	hosts_list_add(&argv, "-qS%s", provider);
	constrain(&argv, &allowed, table, key);
	hosts_list_add(&argv, "%s", key->path);
	if ((status = hosts_runner_run(&f->runner, &argv, &output,
	    &errors)) != 0)
		fleet_print(": NOT ADDED. ", errors.n > 0 ?
		    errors.v[errors.n - 1] : "It got no passphrase.");
	else if (allowed != NULL)
		fleet_print(": added, only for ", allowed);
	else
		puts(": added for every host, as known_hosts has no key of its "
		    "own host");
	free(allowed);
	hosts_list_clear(&argv);
	hosts_list_clear(&output);
	hosts_list_clear(&errors);
	return status != 0;
}

/*
 * A stock agent needs our provider. Ours signs by itself, and would refuse a
 * provider from outside its -P. Only ours answers a question about a key's
 * name.
 */
static const char *
provider_for(int agent)
{
	struct sshbuf *m = sshbuf_new();
	struct sshkey *any = NULL;
	int r;

	if (m == NULL || sshkey_generate(KEY_ED25519, 0, &any) != 0 ||
	    sshkey_puts(any, m) != 0)
		fatal_f("out of memory");
	r = agent_call(agent, AGENT_EXT_NAME, m);
	sshkey_free(any);
	sshbuf_free(m);
	return r == 0 || r == SSH_ERR_AGENT_FAILURE ? "internal" :
	    LARCH_PROVIDER;
}

static int
add_keys(struct fleet *f)
{
	struct larch_notice *notice = &f->cli->notice;
	struct hosts_table table = { 0 };
	struct hosts_list names = { 0 };
	const char *provider;
	uint32_t i, failed = 0;
	int r, agent;

	if ((r = ssh_get_authentication_socket(&agent)) != 0)
		return larch_fail(notice, "Cannot reach an agent: %s. Start "
		    "one with: eval \"$(ssh-agent)\"", ssh_err(r));
	provider = provider_for(agent);
	ssh_close_authentication_socket(agent);
	if (f->keys.count == 0)
		larch_warn(notice, "This device has no keys yet. \"ssh-larch "
		    "adopt\" makes them.");
	for (i = 0; i < f->keys.count; i++) {
		if (hosts_config_is_concrete(f->keys.entries[i].name))
			hosts_list_add_new(&names, f->keys.entries[i].name);
	}
	hosts_list_extend(&names, &f->config.names);
	hosts_table_load(&table, &f->runner, &names);
	for (i = 0; i < f->keys.count; i++)
		failed += add_key(f, &table, &f->keys.entries[i], provider);
	hosts_table_clear(&table);
	hosts_list_clear(&names);
	if (failed > 0)
		return larch_fail(notice, "Not added: %u of %u. A stock "
		    "ssh-agent takes only sk keys, and only if its -P allows "
		    "%s.", failed, f->keys.count, LARCH_PROVIDER);
	return 0;
}

int
cli_add(struct cli *cli)
{
	struct fleet f;
	int r;

	if ((r = fleet_open(&f, cli)) == 0)
		r = add_keys(&f);
	fleet_close(&f);
	return r;
}
