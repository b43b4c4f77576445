/* SPDX-License-Identifier: ISC */
/*
 * The owner's keys that a survey holds. This is for survey.c: the functions
 * that others use are in survey.h. In a device's survey these do nothing.
 *
 * They return 0, or -1 with the survey's notice.
 */

#ifndef LARCH_DEVICE_SURVEY_KEYS_H
#define LARCH_DEVICE_SURVEY_KEYS_H

#include "larch/device/survey.h"

/* Puts the keys of the survey's code first. */
int	larch_survey_keys_start(struct larch_survey *);

/* Adds the keys of the older codes that the ledger's lists have sealed. */
int	larch_survey_keys_learn(struct larch_survey *);

void	larch_survey_keys_clear(struct larch_survey *);

#endif /* LARCH_DEVICE_SURVEY_KEYS_H */
