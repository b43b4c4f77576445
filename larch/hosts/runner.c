/* SPDX-License-Identifier: ISC */
/* Runs ssh and ssh-add, many at once. */

#include "includes.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "atomicio.h"
#include "log.h"
#include "misc.h"
#include "xmalloc.h"

#include "larch/device/parallel.h"
#include "larch/hosts/asker.h"
#include "larch/hosts/runner.h"

/* A jump host's sshd starts to drop connections when ten are logging in. */
#define AT_ONCE		8
#define MAX_READ	(16 * 1024 * 1024)

/* NOLINTNEXTLINE(readability-redundant-declaration): only glibc has one. */
extern char **environ;

static void
remove_folder(const char *path)
{
	const struct dirent *entry;
	DIR *dir;

	if ((dir = opendir(path)) == NULL)
		return;
	while ((entry = readdir(dir)) != NULL)
		(void)unlinkat(dirfd(dir), entry->d_name, 0);
	closedir(dir);
	rmdir(path);
}

/* It outlives a signal to the whole process group, in order to clean up. */
static void
run_asker(const struct hosts_runner *r, int listener, int control,
    const char *keys)
{
	char real[PATH_MAX], *prefix;

	ssh_signal(SIGHUP, SIG_IGN);
	ssh_signal(SIGINT, SIG_IGN);
	ssh_signal(SIGTERM, SIG_IGN);
	(void)stdfd_devnull(1, 1, 0);
	xasprintf(&prefix, "%s/", realpath(keys, real) == NULL ? keys : real);
	hosts_asker_serve(r->scratch, listener, control, prefix);
	free(prefix);
	remove_folder(r->scratch);
	_exit(0);
}

static int
start_asker(struct hosts_runner *r, const char *keys)
{
	char *path;
	int listener = -1, control[2];

	xasprintf(&path, "%s/%s", r->scratch, HOSTS_ASKER_LINK);
	hosts_list_add(&r->environment, "SSH_ASKPASS=%s", path);
	hosts_list_add(&r->environment, "SSH_ASKPASS_REQUIRE=force");
	if (symlink(HOSTS_BINDIR "/ssh-larch", path) == 0) {
		free(path);
		xasprintf(&path, "%s/%s", r->scratch, HOSTS_ASKER_SOCKET);
		listener = unix_listener(path, 8 * AT_ONCE, 0);
	}
	free(path);
	if (listener == -1)
		return -1;
	if (pipe(control) == 0) {
		if ((r->asker = fork()) == 0) {
			close(control[1]);
			run_asker(r, listener, control[0], keys);
		}
		close(control[0]);
		r->control = control[1];
		(void)fcntl(r->control, F_SETFD, FD_CLOEXEC);
	}
	close(listener);
	return r->asker == -1 ? -1 : 0;
}

int
hosts_runner_open(struct hosts_runner *r, const char *config, const char *keys,
    struct larch_notice *notice)
{
	char **variable;

	*r = (struct hosts_runner){
		.config = config, .asker = -1, .control = -1
	};
	ssh_signal(SIGPIPE, SIG_IGN);
	ssh_signal(SIGCHLD, SIG_DFL);
	for (variable = environ; *variable != NULL; variable++) {
		if (hosts_after(*variable, "SSH_ASKPASS") == NULL)
			hosts_list_add(&r->environment, "%s", *variable);
	}
	mktemp_proto(r->scratch, sizeof(r->scratch));
	if (mkdtemp(r->scratch) != NULL && start_asker(r, keys) == 0)
		return 0;
	return larch_fail(notice, "Cannot set up the scratch folder %s: %s. "
	    "Set TMPDIR to another place.", r->scratch, strerror(errno));
}

void
hosts_runner_close(struct hosts_runner *r)
{
	if (r->control != -1)
		close(r->control);
	if (r->asker != -1)
		(void)hosts_runner_reap(r->asker);
	else
		remove_folder(r->scratch);
	hosts_list_clear(&r->environment);
}

void
hosts_runner_teach(const struct hosts_runner *r, const char *passphrase)
{
	if (*passphrase != '\0')
		(void)atomicio(vwrite, r->control, (char *)passphrase,
		    strlen(passphrase) + 1);
}

int
hosts_runner_asking(const struct hosts_runner *r)
{
	char *path;
	int asking;

	xasprintf(&path, "%s/%s", r->scratch, HOSTS_ASKER_BUSY);
	asking = access(path, F_OK) == 0;
	free(path);
	return asking;
}

char *
hosts_runner_file(const struct hosts_runner *r)
{
	char *path;
	int fd;

	xasprintf(&path, "%s/XXXXXXXXXX", r->scratch);
	if ((fd = mkstemp(path)) == -1)
		fatal("Cannot write in %s: %s", r->scratch, strerror(errno));
	close(fd);
	return path;
}

void
hosts_runner_program(struct hosts_list *argv, const char *name)
{
	hosts_list_add(argv, "%s/%s", HOSTS_BINDIR, name);
}

void
hosts_runner_ssh(struct hosts_list *argv, const char *config,
    const struct hosts_list *lines)
{
	size_t i;

	hosts_runner_program(argv, "ssh");
	if (config != NULL)
		hosts_list_add(argv, "-F%s", config);
	for (i = 0; lines != NULL && i < lines->n; i++)
		hosts_list_add(argv, "-o%s", lines->v[i]);
}

pid_t
hosts_runner_spawn(const struct hosts_runner *r, const struct hosts_list *argv,
    int fd, const char *errors)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;
	FILE *f;
	int e;

	if (posix_spawn_file_actions_init(&actions) != 0 ||
	    posix_spawn_file_actions_adddup2(&actions, fd, STDIN_FILENO) != 0 ||
	    posix_spawn_file_actions_adddup2(&actions, fd,
	    STDOUT_FILENO) != 0 ||
	    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors,
	    O_WRONLY | O_APPEND, 0) != 0)
		fatal_f("out of memory");
	e = posix_spawn(&pid, argv->v[0], &actions, NULL, argv->v,
	    r->environment.v);
	posix_spawn_file_actions_destroy(&actions);
	if (e == 0)
		return pid;
	if ((f = fopen(errors, "a")) != NULL) {
		fprintf(f, "Cannot run %s: %s.\n", argv->v[0], strerror(e));
		fclose(f);
	}
	return -1;
}

int
hosts_runner_reap(pid_t pid)
{
	int status;

	if (pid == -1)
		return 255;
	while (waitpid(pid, &status, 0) == -1) {
		if (errno != EINTR)
			return 255;
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

void
hosts_runner_read(const char *path, struct hosts_list *lines)
{
	char line[4096];
	size_t total = 0;
	FILE *f;

	if ((f = fopen(path, "r")) == NULL)
		return;
	while (total < MAX_READ && fgets(line, sizeof(line), f) != NULL) {
		total += strlen(line) + 1;
		hosts_list_add(lines, "%.*s", (int)strcspn(line, "\r\n"), line);
	}
	fclose(f);
}

int
hosts_runner_run(const struct hosts_runner *r, const struct hosts_list *argv,
    struct hosts_list *output, struct hosts_list *errors)
{
	char *out = hosts_runner_file(r), *err = hosts_runner_file(r);
	int fd, status;

	if ((fd = open(out, O_RDWR | O_CLOEXEC)) == -1)
		fatal("Cannot open %s: %s", out, strerror(errno));
	status = hosts_runner_reap(hosts_runner_spawn(r, argv, fd, err));
	close(fd);
	hosts_runner_read(out, output);
	hosts_runner_read(err, errors);
	unlink(out);
	unlink(err);
	free(out);
	free(err);
	return status;
}

struct pool {
	pthread_mutex_t mutex;
	size_t next, n;
	void (*fn)(void *, size_t);
	void *arg;
};

static void
work(void *arg, uint32_t thread)
{
	struct pool *p = arg;
	size_t i;

	for (;;) {
		pthread_mutex_lock(&p->mutex);
		i = p->next++;
		pthread_mutex_unlock(&p->mutex);
		if (i >= p->n)
			return;
		p->fn(p->arg, i);
	}
}

void
hosts_runner_each(size_t n, void (*fn)(void *, size_t), void *arg)
{
	struct pool p = { PTHREAD_MUTEX_INITIALIZER, 0, n, fn, arg };

	larch_parallel(MINIMUM(n, AT_ONCE), work, &p);
	pthread_mutex_destroy(&p.mutex);
}
