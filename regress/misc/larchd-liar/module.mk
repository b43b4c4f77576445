# SPDX-License-Identifier: ISC
# larchd's own objects, with each function that a WRAP() line names replaced.
ifneq ($(WITH_LARCHD),no)

liar_wraps := $(shell sed -n 's/^WRAP.\([a-z_]*\).*/\1/p' \
    $(TOP)/regress/misc/larchd-liar/*.c)

regress-programs: $(O)/larchd-liar
$(O)/larchd-liar: EXTRA_LIBS = $(LARCHD_LIBS) \
    $(addprefix -Xlinker --wrap=,$(liar_wraps))
$(O)/larchd-liar: $(call objs,regress/misc/larchd-liar/*.c) $(LARCHD_OBJS) \
    $(SSH_LIBS)
	$(LINK)

endif
