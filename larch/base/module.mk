# SPDX-License-Identifier: ISC
# The pure protocol code that the device and the log share.

# A scheme's folder log/ goes into larchd alone, its folder device/ into the
# user's programs alone, and its other files into both.
LARCH_SCHEME_LOG_OBJS = $(call objs,larch/scheme/*/log/*.c)
LARCH_SCHEME_DEVICE_OBJS = $(call objs,larch/scheme/*/device/*.c)

LARCH_OBJS = $(call objs,$(addprefix larch/,base/*.c wire/*.c math/*.c \
	proof/*.c record/*.c owner/*.c credential/*.c credential/*/*.c \
	relay/*.c threshold/*.c scheme/*/*.c) crypto/hash.c crypto/cpu.c)
LARCH_LIBS = -lsodium -lgmp

LARCH_DEVICE_OBJS = $(LARCH_OBJS) $(LARCH_SCHEME_DEVICE_OBJS) \
	$(call objs,larch/device/*.c larch/scheme/device.c) $(ATOMICFILE_OBJS)
LARCH_DEVICE_LIBS = -lcurl -lssl -lpthread $(LARCH_LIBS)
