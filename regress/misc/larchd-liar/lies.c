/* SPDX-License-Identifier: ISC */
/* Reads which lies to tell, and notes those that were told. */

#include "includes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "log.h"
#include "xmalloc.h"

#include "regress/misc/larchd-liar/lies.h"

static const char *
script(void)
{
	const char *path = getenv("LARCHD_LIES");

	if (path == NULL)
		fatal("$LARCHD_LIES is not set");
	return path;
}

void
lie_append(const char *suffix, const void *p, size_t len)
{
	char *path;
	int fd;

	xasprintf(&path, "%s%s", script(), suffix);
	if ((fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600)) == -1 ||
	    write(fd, p, len) != (ssize_t)len)
		fatal("%s: %s", path, strerror(errno));
	close(fd);
	free(path);
}

static int
line_asks(char *line, const char *name, const char *where, uint32_t *number)
{
	const char *words[3];
	char *rest;
	size_t i;

	for (i = 0; i < 3; i++)
		words[i] = strtok_r(i == 0 ? line : NULL, " \n", &rest);
	if (words[0] == NULL || strcmp(words[0], name) != 0 ||
	    strcmp(words[1] == NULL ? "" : words[1], where) != 0)
		return 0;
	if (number != NULL)
		*number = words[2] == NULL ? LIE_NO_NUMBER :
		    (uint32_t)strtoul(words[2], NULL, 10);
	return 1;
}

int
lie_on_route(const char *name, const char *path, uint32_t *number)
{
	FILE *f = fopen(script(), "r");
	char line[128];
	int found = 0;

	if (f == NULL)
		return 0;
	while (!found && fgets(line, sizeof(line), f) != NULL)
		found = line_asks(line, name, path, number);
	fclose(f);
	if (found) {
		snprintf(line, sizeof(line), "%s\n", name);
		lie_append(".told", line, strlen(line));
	}
	return found;
}

int
lie_in_round(const char *name, uint32_t round, uint32_t *number)
{
	char where[16];

	snprintf(where, sizeof(where), "%u", round);
	return lie_on_route(name, where, number);
}

int
lie(const char *name)
{
	return lie_on_route(name, "", NULL);
}
