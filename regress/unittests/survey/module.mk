# SPDX-License-Identifier: ISC
$(O)/test_survey: $(LARCH_DEVICE_OBJS) $(P11OBJS) $(SKOBJS)
$(O)/test_survey: EXTRA_LIBS = $(LARCH_DEVICE_LIBS) \
    $(addprefix -Xlinker --wrap=,larch_exchange larch_call \
    larch_client_learn larch_now_ms)
