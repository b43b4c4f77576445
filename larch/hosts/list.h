/* SPDX-License-Identifier: ISC */
/* A list of strings. Running out of memory is fatal. */

#ifndef LARCH_HOSTS_LIST_H
#define LARCH_HOSTS_LIST_H

#include <stddef.h>

/* Starts zeroed, and owns its strings. Unless it is empty, v[n] is NULL. */
struct hosts_list {
	char **v;
	size_t n;
};

void	hosts_list_add(struct hosts_list *, const char *format, ...)
	    __attribute__((format(printf, 2, 3)));

/* Adds the string unless the list has it. */
void	hosts_list_add_new(struct hosts_list *, const char *);

/* Adds copies of another list's strings. That list may be NULL. */
void	hosts_list_extend(struct hosts_list *, const struct hosts_list *);

int	hosts_list_has(const struct hosts_list *, const char *);
int	hosts_list_equal(const struct hosts_list *, const struct hosts_list *);
void	hosts_list_clear(struct hosts_list *);

/* Returns what follows the prefix, or NULL if the text lacks it. */
const char *hosts_after(const char *text, const char *prefix);

#endif /* LARCH_HOSTS_LIST_H */
