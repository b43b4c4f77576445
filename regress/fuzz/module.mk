# SPDX-License-Identifier: ISC
# Each fuzz target becomes $(O)/fuzz-NAME: with libFuzzer if VARIANT=fuzz, and
# otherwise with replay.c, for regress/fuzz.sh.

FUZZ_TARGETS = client server agent formats \
	$(if $(filter no,$(WITH_LARCHD)),,log device)
fuzz_objs = $(call objs,$(1:%=regress/fuzz/%.c))

ifeq ($(VARIANT),fuzz)
VARIANT_FLAGS = -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_CFLAGS = -fsanitize=fuzzer-no-link
COMPILE = clang -gline-tables-only -O1 -fPIE -fno-strict-aliasing \
	$(VARIANT_FLAGS) $(FUZZ_CFLAGS) $(FORK_CPPFLAGS) $(EXTRA_CFLAGS) \
	-MD -MP -c $< -o $@
$(FUZZ_TARGETS:%=$(O)/fuzz-%): private LD = clang -fsanitize=fuzzer

# Arithmetic on fixed sizes has no branches to find, and tracing it is slow.
$(call objs,crypto/field.c crypto/ladder*.c psi/rijndael*.c kem/lanes*.c \
    kem/power-avx2.c larch/proof/gf128.c larch/math/select.c): \
    FUZZ_CFLAGS = -O2 -fno-sanitize=all
$(call objs,kem/ntt.c kem/poly.c larch/proof/aes.c larch/proof/invert.c \
    larch/proof/prg.c larch/proof/sha256.c larch/proof/vole.c \
    larch/proof/word.c larch/proof/eval.c larch/proof/tree.c): \
    FUZZ_CFLAGS += -fno-sanitize-coverage=trace-cmp,stack-depth

# Of upstream only the buffers are instrumented: they make our length checks.
FUZZ_BASE = $(O)/upstream/sshbuf.o $(O)/upstream/sshbuf-getput-basic.o
$(O)/upstream/%.o: %.c config.h
	@mkdir -p $(@D)
	$(COMPILE) -w
else
FUZZ_BASE = $(call fuzz_objs,replay) $(SSH_LIBS)
endif

# $(call fuzz-target,NAME,OBJECTS,LIBRARIES,FUNCTIONS TO WRAP)
define fuzz-target
$(O)/fuzz-$(1): $(call fuzz_objs,$(1) fuzz random) $(2) $(P11OBJS) $(SKOBJS) \
    $(FUZZ_BASE)
	$$(LINK) $(3) -lsodium -pthread \
	    $(addprefix -Xlinker --wrap=,arc4random_buf $(4))
fuzz-$(1): $(O)/fuzz-$(1)
endef

fuzz_kem = $(call objs,kem/*.c crypto/*.c)
fuzz_keyset = auth-options.o $(POLICY_OBJS) \
	$(call objs,glue/sshd/authkeys/*.c)
fuzz_agent = $(LIBSSH_GLUE_OBJS) $(call objs,glue/ssh/agent.c)
fuzz_psipk = $(call fuzz_objs,keys psipk-*) $(fuzz_kem) $(fuzz_keyset) \
	$(fuzz_agent) $(call objs,glue/psipk-wire.c psi/*.c util/atomicfile.c) \
	$(filter-out %/sshconnect-psipk.o,$(call objs,glue/ssh/*.c))
fuzz_larch = $(call fuzz_objs,no-sync larch-*) $(LARCHD_CORE_OBJS) \
	$(filter-out %/cli/watch.o %/webhook.o %/cli/prune.o %/export.o \
	%/cli/recoverable.o %/cli/replace.o %/bequest.o \
	%/https.o %/clock.o %/prompt.o %/handover.o %/ssh-larch.o \
	%/register.o %/keyfile.o %/cli/upgrade.o %/stanza.o %/alert.o, \
	$(LARCH_DEVICE_OBJS) $(call objs,larch/cli/*.c))
fuzz_larch_wraps = crypto_sign_verify_detached larch_prove larch_verify \
	$(addprefix crypto_aead_xchacha20poly1305_ietf_,encrypt decrypt) \
	paillier_generate commit_generate \
	$(foreach p,df mod fac enc,live_$(p)_prove live_$(p)_fault) \
	larch_sign_make fsync fdatasync hostkeys_foreach time

$(foreach t,client server,$(eval $(call fuzz-target,$(t),$(fuzz_psipk),, \
	psipk_sleep_until)))
$(eval $(call fuzz-target,agent,$(call fuzz_objs,keys agent-hooks) \
	$(fuzz_kem) $(fuzz_agent) $(call objs,glue/agent/*.c),, \
	agent_reconnect kill larch_helper_reap larch_helper_start ssh_msg_recv \
	ssh_msg_send))
$(eval $(call fuzz-target,formats,$(call fuzz_objs,keys no-sync formats-*) \
	$(call objs,glue/libssh/plain-key.c regress/unittests/threshold/play.c) \
	$(fuzz_kem) $(fuzz_keyset) $(LARCH_DEVICE_OBJS) $(call objs,glue/ssh/pin*.c \
	glue/ssh/memory.c larch/cli/since.c) $(UTIL_OBJS), \
	$(LARCH_DEVICE_LIBS) $(UTIL_LIBS),fsync fdatasync))
$(eval $(call fuzz-target,device,$(fuzz_larch),$(LARCHD_CORE_LIBS), \
	$(fuzz_larch_wraps)))
$(eval $(call fuzz-target,log,$(fuzz_larch) $(call fuzz_objs,log-*) \
	$(call objs,$(addprefix larch/log/net/,http.c metrics.c output.c \
	proxy.c) $(addprefix larch/log/admin/,label.c people.c)), \
	$(LARCHD_CORE_LIBS) -levent -lcsv,$(fuzz_larch_wraps)))

fuzz-all: $(FUZZ_TARGETS:%=fuzz-%)
.PHONY: fuzz-all $(FUZZ_TARGETS:%=fuzz-%)
