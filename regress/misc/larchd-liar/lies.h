/* SPDX-License-Identifier: ISC */
/*
 * A dishonest larchd, for tests. It is the real one, linked with functions that
 * stand in front of some of its own, so it has the log's keys and can sign and
 * seal whatever it makes up.
 *
 * It is honest until the file $LARCHD_LIES has lines of the form
 *
 *	NAME [WHERE [NUMBER]]
 *
 * WHERE is a route's path or a round of a run. Each source file lists its lies.
 * The file is read whenever a lie could be told, so no restart is needed. A lie
 * that is told adds its name to $LARCHD_LIES.told, and a test should look there
 * before it concludes that the lie did no harm.
 */

#ifndef REGRESS_LIAR_LIES_H
#define REGRESS_LIAR_LIES_H

#include <stddef.h>
#include <stdint.h>

/* Declares both sides of the linker's --wrap. module.mk finds these lines. */
#define WRAP(name)	__typeof__(name) __real_##name, __wrap_##name

#define LIE_NO_NUMBER	UINT32_MAX

/* Each returns 1 if that lie is to be told now. "number" may be NULL. */
int	lie(const char *name);
int	lie_on_route(const char *name, const char *path, uint32_t *number);
int	lie_in_round(const char *name, uint32_t round, uint32_t *number);

/* Appends to the file whose name is $LARCHD_LIES and then this suffix. */
void	lie_append(const char *suffix, const void *, size_t);

#endif /* REGRESS_LIAR_LIES_H */
