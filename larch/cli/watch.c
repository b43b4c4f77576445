/* SPDX-License-Identifier: ISC */
/* ssh-larch watch: reports each use and alarm, and makes the code for that. */

#include "includes.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/cli/format.h"
#include "larch/cli/prompt.h"
#include "larch/cli/roster.h"
#include "larch/cli/watch-run.h"
#include "larch/cli/webhook.h"
#include "larch/device/clock.h"
#include "larch/device/watch-grant.h"

#define POLL_MS		1000
#define SETTLE_MS	1500
#define SILENCE		30	/* seconds */
#define MAX_SILENCE	(7 * 24 * 3600)
#define FIRST_PAUSE_MS	1000	/* before an event is sent again */
#define MAX_PAUSE_MS	16000

/* With a poll each second, one hung log then delays a report by four. */
#define LOG_TIMEOUT	"3"

struct watch {
	struct cli *cli;
	struct larch_place place;
	struct larch_watcher watcher;
	struct listing listing;
	struct webhook *webhook;
	int alarmed;
};

typedef int outlet(struct watch *, const struct watch_event *);

static int
given(const struct watch *w, enum cli_option option)
{
	return w->cli->option[option] != NULL;
}

/* The caller frees it. */
static char *
folder_of(const struct cli *cli)
{
	char *path;

	if (cli->option[OPT_STATE] != NULL)
		return xstrdup(cli->option[OPT_STATE]);
	xasprintf(&path, "%s/" LARCH_WATCH_FOLDER, cli->device.home);
	return path;
}

static int
to_desktop(struct watch *w, const struct watch_event *event)
{
	return watch_run_notifier(event, &w->cli->notice);
}

static int
to_command(struct watch *w, const struct watch_event *event)
{
	return watch_run_command(w->cli->option[OPT_EXEC], event,
	    &w->cli->notice);
}

static int
to_webhook(struct watch *w, const struct watch_event *event)
{
	return webhook_post(w->webhook, event->json, &w->cli->notice);
}

/* An outlet that has taken the event does not get it again. */
static int
to_outlets(struct watch *w, const struct watch_event *event)
{
	outlet *waiting[] = {
		given(w, OPT_NOTIFY) ? to_desktop : NULL,
		given(w, OPT_EXEC) ? to_command : NULL,
		given(w, OPT_WEBHOOK) ? to_webhook : NULL
	};
	int pause, left;
	size_t i;

	for (pause = FIRST_PAUSE_MS;; pause = MINIMUM(2 * pause,
	    MAX_PAUSE_MS)) {
		for (i = left =
		    0; i < sizeof(waiting) / sizeof(*waiting); i++) {
			if (waiting[i] != NULL && waiting[i](w, event) != 0)
				left++;
			else
				waiting[i] = NULL;
		}
		if (left == 0)
			return 0;
		if (given(w, OPT_ONCE))
			return larch_fail(&w->cli->notice, "The next run sends "
			    "that event again.");
		larch_warn(&w->cli->notice, "Trying again; later events wait.");
		cli_tell(&w->cli->notice);
		larch_sleep_ms(pause);
	}
}

static int
deliver(void *arg, const struct larch_event *from)
{
	struct watch *w = arg;
	struct watch_event event;
	int r;

	watch_event_make(&event, &w->listing, from);
	w->alarmed |= event.is_alarm;
	if (given(w, OPT_JSON))
		puts(event.json);
	else
		printf("%c %s %s\n", event.is_alarm ? '!' : ' ',
		    format_local_time(event.time).s, event.message);
	if ((r = cli_flush(w->cli)) == 0)
		r = to_outlets(w, &event);
	watch_event_clear(&event);
	return r;
}

static int
read_options(struct watch *w)
{
	struct cli *cli = w->cli;
	char *url = (char *)cli->option[OPT_WEBHOOK];
	const char *error = NULL;

	if (cli->args[0] != NULL && strcmp(cli->args[0], "-") != 0)
		return larch_fail(&cli->notice, "The watch code is never an "
		    "argument. Give \"-\", and it is read from standard input "
		    "or asked for.");
	if (given(w, OPT_CA) && url == NULL)
		return larch_fail(&cli->notice, "--ca needs --webhook.");
	w->watcher.silence_ms = 1000 * (!given(w, OPT_SILENCE) ? SILENCE :
	    strtonum(cli->option[OPT_SILENCE], 0, MAX_SILENCE, &error));
	if (error != NULL)
		return larch_fail(&cli->notice, "--silence takes a number of "
		    "seconds, from 0 to %d.", MAX_SILENCE);
	w->watcher.settle_ms = given(w, OPT_ONCE) ? 0 : SETTLE_MS;
	if (url == NULL)
		return 0;
	w->webhook = webhook_new(url, cli->option[OPT_CA], &cli->notice);
	/* ps(1) would show its secret to everyone. */
	explicit_bzero(url, strlen(url));
	return w->webhook == NULL ? -1 : 0;
}

/* Under a unit nobody reads standard error, so the desktop is told too. */
static int
lack_code(struct watch *w)
{
	struct larch_event alarm = {
		.kind = LARCH_EVENT_ALARM, .text = "Nothing is being watched. "
		"Run \"ssh-larch watch code --owner --save\", and start the "
		"watcher again."
	};
	struct watch_event event;

	larch_warn(&w->cli->notice, "%s", alarm.text);
	if (given(w, OPT_NOTIFY)) {
		watch_event_make(&event, &w->listing, &alarm);
		(void)to_desktop(w, &event);
		watch_event_clear(&event);
	}
	return EXIT_USAGE;
}

/*
 * Standard input is left alone while the saved code is good, since it may be a
 * pipe that never ends. A code that has ended is tried again if no other comes:
 * that is only the logs' word.
 */
static int
take_code(struct watch *w)
{
	struct larch_place *p = &w->place;
	int r = 0, asked = w->cli->args[0] != NULL;
	struct larch_watch_code code;

	if (p->has_code && !p->ended && !asked)
		return 0;
	if (prompt_watch_code(w->cli, &code) == 0) {
		larch_place_set_code(p, &code);
		r = larch_place_save(p);
	} else if (asked)
		r = -1;
	else if (!p->has_code)
		r = lack_code(w);
	explicit_bzero(&code, sizeof(code));
	return r;
}

static int
poll_once(struct watch *w)
{
	enum larch_watch_result result = larch_watcher_poll(&w->watcher);

	if (result == LARCH_WATCH_FAILED)
		return -1;
	cli_tell(&w->watcher.gaps);
	if (w->alarmed)
		return EXIT_FINDINGS;
	return result == LARCH_WATCH_UNREAD ? EXIT_INCOMPLETE : 0;
}

/* Says when it has caught up, and when it first cannot read a log. */
static int
poll_for_ever(struct watch *w)
{
	enum larch_watch_result result, last = LARCH_WATCH_FAILED;

	while ((result = larch_watcher_poll(&w->watcher)) == LARCH_WATCH_READ ||
	    result == LARCH_WATCH_UNREAD) {
		if (result != last && result == LARCH_WATCH_READ)
			larch_warn(&w->cli->notice, "Watching the account at "
			    "%s%s, with the code in %s.",
			    w->place.logs.log[0].url, w->place.logs.count == 1 ?
			    "" : " and its other logs", w->place.path);
		else if (result != last)
			cli_tell(&w->watcher.gaps);
		cli_tell(&w->cli->notice);
		last = result;
		larch_sleep_ms(POLL_MS);
	}
	return result == LARCH_WATCH_ENDED ? EXIT_FINDINGS : -1;
}

static int
watch(struct watch *w)
{
	int r;

	if ((r = take_code(w)) != 0)
		return r;
	cli_tell(&w->cli->notice);
	if ((r = larch_watcher_open(&w->watcher)) == 0)
		r = given(w, OPT_ONCE) ? poll_once(w) : poll_for_ever(w);
	larch_watcher_close(&w->watcher);
	return r;
}

int
cli_watch(struct cli *cli)
{
	struct watch w = {
		.cli = cli,
		.watcher = {
			.place = &w.place, .here = &cli->device,
			.deliver = deliver, .arg = &w
		},
		.listing = { .format = LISTING_JSON, .audit = &w.watcher.audit }
	};
	char *path;
	int r;

	if (read_options(&w) != 0)
		return EXIT_USAGE;
	setenv("LARCH_TIMEOUT", LOG_TIMEOUT, 0);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	path = folder_of(cli);
	if ((r = larch_place_open(&w.place, path, &cli->notice)) == 0)
		r = watch(&w);
	larch_place_close(&w.place);
	listing_end(&w.listing);
	webhook_free(w.webhook);
	free(path);
	return r;
}

static int
save_code(struct cli *cli, const struct larch_watch_code *code)
{
	char *path = folder_of(cli);
	struct larch_place place;
	int r;

	if ((r = larch_place_open(&place, path, &cli->notice)) == 0) {
		larch_place_set_code(&place, code);
		r = larch_place_save(&place);
	}
	if (r == 0)
		larch_warn(&cli->notice, "Saved the watch code in %s. Run "
		    "\"ssh-larch watch\", or start ssh-larch-watch.service.",
		    path);
	larch_place_close(&place);
	free(path);
	return r;
}

static int
print_code(struct cli *cli, const struct larch_watch_code *code)
{
	char *text;
	int r;

	if ((r = larch_watch_code_format(code, &text)) != 0)
		fatal_f("%s", larch_err(r));
	puts(text);
	freezero(text, strlen(text));
	larch_warn(&cli->notice, "Give this code to \"ssh-larch watch -\". It "
	    "reads all of the account's records until the next rekey, and can "
	    "do nothing else.");
	return 0;
}

static int
make_code(struct cli *cli, struct larch_session *s)
{
	struct larch_watch_code code;
	int r;

	if ((r = larch_watch_grant(s, &code)) == 0)
		r = cli->option[OPT_SAVE] != NULL ? save_code(cli, &code) :
		    print_code(cli, &code);
	explicit_bzero(&code, sizeof(code));
	return r;
}

int
cli_watch_code(struct cli *cli)
{
	if (cli->option[OPT_STATE] == NULL || cli->option[OPT_SAVE] != NULL)
		return roster_run(cli, make_code);
	larch_warn(&cli->notice, "--state needs --save.");
	return EXIT_USAGE;
}
