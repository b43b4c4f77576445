# SPDX-License-Identifier: ISC
$(O)/test_supply: $(LARCH_DEVICE_OBJS)
$(O)/test_supply: EXTRA_LIBS = $(LARCH_DEVICE_LIBS)
