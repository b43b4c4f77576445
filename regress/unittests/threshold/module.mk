# SPDX-License-Identifier: ISC
THRESHOLD_PLAY_OBJS = $(call objs,regress/unittests/threshold/play.c)
$(O)/test_threshold: $(LARCH_OBJS) $(call objs,$(addprefix larch/device/, \
    carrier*.c notice.c parallel.c refusal.c memory.c))
$(O)/test_threshold: EXTRA_LIBS = $(LARCH_LIBS) -pthread
$(O)/test_ct-threshold: $(LARCH_OBJS) $(THRESHOLD_PLAY_OBJS)
$(O)/test_ct-threshold: EXTRA_LIBS = $(LARCH_LIBS) \
    $(addprefix -Xlinker --wrap=,curve_mul_each curve_sum sodium_memcmp)
