/* SPDX-License-Identifier: ISC */
/* Takes turns at the terminal for many ssh processes. */

#include "includes.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/hosts/asker.h"
#include "larch/hosts/list.h"

#define MAX_PROMPT	4096
#define MAX_ANSWER	1024
#define SHOWN_PATH	100	/* ssh cuts a key's path there in its prompt */

/* Both ends are this program, so the structures go as they are. */
struct question {
	long asker;		/* the process that wants the answer */
	char kind[16];		/* $SSH_ASKPASS_PROMPT */
	char prompt[MAX_PROMPT];
};

struct answer {
	char text[MAX_ANSWER];
};

struct passphrase {
	struct passphrase *next;
	char *key;			/* as the prompt names it */
	int known;
	struct answer answer;
	struct hosts_list given;	/* the questions that it has answered */
};

struct asker {
	const char *keys;
	char *busy;
	struct passphrase shared;	/* and the head of the list */
};

static int
ask_user(const struct asker *a, const struct question *q, struct answer *out)
{
	int flags = RP_ALLOW_EOF, fd;
	char *typed;

	if (strstr(q->prompt, "(yes/no") != NULL)
		flags |= RP_ECHO;
	if ((fd = open(a->busy, O_WRONLY | O_CREAT, 0600)) != -1)
		close(fd);
	if (strcmp(q->kind, "confirm") != 0)
		typed = read_passphrase(q->prompt, flags);
	else
		typed = ask_permission("%s", q->prompt) ? xstrdup("yes") : NULL;
	unlink(a->busy);
	if (typed == NULL)
		return 0;
	strlcpy(out->text, typed, sizeof(out->text));
	freezero(typed, strlen(typed));
	return 1;
}

/*
 * Finds the entry of the key that the prompt is about, or NULL. A server cannot
 * word a prompt like these, as ssh puts "(user@host)" before a server's.
 */
static struct passphrase *
find_passphrase(struct asker *a, const char *prompt)
{
	struct passphrase *p;
	const char *key;

	if ((key = hosts_after(prompt, "Enter passphrase for key '")) == NULL &&
	    (key = hosts_after(prompt, "Enter passphrase for /")) == NULL &&
	    (key = hosts_after(prompt,
	    "Bad passphrase, try again for /")) == NULL)
		return NULL;
	key -= key[-1] == '/';
	if (strncmp(key, a->keys, MINIMUM(strlen(a->keys), SHOWN_PATH)) == 0)
		return &a->shared;
	for (p = a->shared.next; p != NULL; p = p->next) {
		if (strcmp(p->key, key) == 0)
			return p;
	}
	p = xcalloc(1, sizeof(*p));
	p->key = xstrdup(key);
	p->next = a->shared.next;
	return a->shared.next = p;
}

static int
find_answer(struct asker *a, const struct question *q, struct answer *out)
{
	struct passphrase *p;
	char *asked;

	if (strcmp(q->kind, "none") == 0) {
		fprintf(stderr, "%s\n", q->prompt);
		return 0;
	}
	if ((p = find_passphrase(a, q->prompt)) == NULL)
		return ask_user(a, q, out);
	/* A process that asks again was given a wrong passphrase. */
	xasprintf(&asked, "%ld %s", q->asker, q->prompt);
	if (!p->known || hosts_list_has(&p->given, asked) ||
	    hosts_after(q->prompt, "Bad passphrase") != NULL) {
		hosts_list_clear(&p->given);
		p->known = ask_user(a, q, &p->answer);
	}
	hosts_list_add(&p->given, "%s", asked);
	free(asked);
	*out = p->answer;
	return p->known;
}

static void
serve_one(struct asker *a, int listener)
{
	struct question q;
	struct answer answer = { "" };
	int fd;

	if ((fd = accept(listener, NULL, NULL)) == -1)
		return;
	if (atomicio(read, fd, &q, sizeof(q)) == sizeof(q)) {
		q.kind[sizeof(q.kind) - 1] = '\0';
		q.prompt[sizeof(q.prompt) - 1] = '\0';
		if (find_answer(a, &q, &answer))
			(void)atomicio(vwrite, fd, &answer, sizeof(answer));
	}
	explicit_bzero(&answer, sizeof(answer));
	close(fd);
}

void
hosts_asker_serve(const char *folder, int listener, int control,
    const char *keys)
{
	struct pollfd fds[] = {
		{ .fd = control, .events = POLLIN },
		{ .fd = listener, .events = POLLIN }
	};
	struct asker a = { .keys = keys };
	struct passphrase *p;

	xasprintf(&a.busy, "%s/%s", folder, HOSTS_ASKER_BUSY);
	for (;;) {
		if (poll(fds, 2, -1) == -1) {
			if (errno != EINTR)
				break;
		} else if (fds[0].revents == 0)
			serve_one(&a, listener);
		else if (read(control, a.shared.answer.text,
		    MAX_ANSWER - 1) > 0)
			a.shared.known = 1;
		else
			break;
	}
	while ((p = a.shared.next) != NULL) {
		a.shared.next = p->next;
		hosts_list_clear(&p->given);
		free(p->key);
		freezero(p, sizeof(*p));
	}
	hosts_list_clear(&a.shared.given);
	free(a.busy);
	explicit_bzero(&a, sizeof(a));
}

int
hosts_asker_called(const char *argv0)
{
	const char *slash = argv0 == NULL ? NULL : strrchr(argv0, '/');

	return slash != NULL && strcmp(slash + 1, HOSTS_ASKER_LINK) == 0;
}

int
hosts_asker_main(char **argv)
{
	const char *kind = getenv("SSH_ASKPASS_PROMPT");
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct question q = { .asker = getppid() };
	struct answer answer;
	int fd, answered;

	if (argv[1] == NULL || (fd = socket(AF_UNIX, SOCK_STREAM, 0)) == -1)
		return 1;
	snprintf(address.sun_path, sizeof(address.sun_path), "%.*s%s",
	    (int)(strlen(argv[0]) - strlen(HOSTS_ASKER_LINK)), argv[0],
	    HOSTS_ASKER_SOCKET);
	strlcpy(q.kind, kind == NULL ? "" : kind, sizeof(q.kind));
	strlcpy(q.prompt, argv[1], sizeof(q.prompt));
	answered = connect(fd, (struct sockaddr *)&address,
	    sizeof(address)) == 0 &&
	    atomicio(vwrite, fd, &q, sizeof(q)) == sizeof(q) &&
	    atomicio(read, fd, &answer, sizeof(answer)) == sizeof(answer) &&
	    dprintf(STDOUT_FILENO, "%.*s\n", MAX_ANSWER, answer.text) > 0;
	explicit_bzero(&answer, sizeof(answer));
	close(fd);
	return !answered;
}
