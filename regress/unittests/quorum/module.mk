# SPDX-License-Identifier: ISC
QUORUM_TEST_OBJS = $(LARCH_OBJS) $(call objs,larch/scheme/*/device/query.c \
	larch/scheme/*/log/answer.c regress/unittests/live/world.c \
	regress/unittests/quorum/round.c)
$(O)/test_quorum $(O)/test_ct-quorum: $(QUORUM_TEST_OBJS)
$(O)/test_quorum: $(call objs,larch/scheme/quorum/log/ahead.c)
$(O)/test_quorum $(O)/test_ct-quorum: EXTRA_LIBS = $(LARCH_LIBS) -pthread
