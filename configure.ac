dnl SPDX-License-Identifier: ISC
dnl Checks for what our code needs. OpenSSH's own configure runs later, from
dnl make, with every option that is not handled here.

AC_INIT([openssh-psipk], [1.0])
AC_CONFIG_SRCDIR([upstream.pin])
AC_PREFIX_DEFAULT([/opt/openssh-psipk])
AC_DISABLE_OPTION_CHECKING

AC_ARG_WITH([tarball],
    [AS_HELP_STRING([--with-tarball=FILE], [take OpenSSH from this tarball])],
    [AS_IF([test -f "$withval"], [],
	[AC_MSG_ERROR([--with-tarball: $withval is not a file])])
     TARBALL=$(realpath "$withval")])
AC_SUBST([TARBALL])

AC_ARG_WITH([base],
    [AS_HELP_STRING([--with-base=debian-stable],
	[build on Debian stable's OpenSSH instead of the pinned release])],
    [], [with_base=pinned])
AS_CASE([$with_base], [pinned|debian-stable], [],
    [AC_MSG_ERROR([--with-base takes pinned or debian-stable])])
AC_SUBST([BASE], [$with_base])

AC_ARG_WITH([larchd],
    [AS_HELP_STRING([--without-larchd], [do not build the log server])],
    [], [with_larchd=yes])
AC_ARG_WITH([postgresql],
    [AS_HELP_STRING([--without-postgresql], [build larchd with SQLite only])],
    [], [with_postgresql=yes])
AS_IF([test "$with_larchd" = no], [with_postgresql=no])
AC_SUBST([WITH_LARCHD], [$with_larchd])
AC_SUBST([WITH_POSTGRESQL], [$with_postgresql])

dnl OpenSSH's Makefile does not quote its paths, so the shell would split or
dnl expand such a one. A default such as ${prefix}/bin is make's to expand.
check_path() {
	AS_IF([printf '%s' "$[]2" | sed 's/\${[[a-z_]]*}//g' | tr '\n' ' ' |
	    grep -q '[[][:space:]"'\''`$\&;|<>(){}*?@%:@[]]'],
	    [AC_MSG_ERROR([$[]1 has a space or a character that is special to the shell: $[]2
Choose another path.])])
}
for name in prefix exec_prefix bindir sbindir libexecdir libdir datarootdir \
    datadir mandir sysconfdir localstatedir runstatedir with_pid_dir \
    with_privsep_path; do
	eval "path=\$$name"
	check_path "--$(echo $name | tr _ -)" "$path"
done
check_path "the build folder" "$PWD"
check_path "the source folder" "$(realpath "$srcdir")"

AC_PROG_CC
dnl Only the tests need C++, so its absence is no error.
AC_CHECK_TOOLS([CXX], [g++ c++], [c++])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config])
AS_IF([test -z "$PKG_CONFIG"],
    [AC_MSG_ERROR([pkg-config is missing; on Debian, run $srcdir/mk/packages build])])

dnl NEED(pkg-config module, Debian package, [option that does without it])
AC_DEFUN([NEED], [
	AC_MSG_CHECKING([for $1])
	AS_IF([$PKG_CONFIG --exists '$1'], [AC_MSG_RESULT([yes])], [
		AC_MSG_RESULT([no])
		missing="$missing
  $1: install $2[]m4_ifval([$3], [, or configure $3])"
	])
])
missing=
AS_IF([test -z "$with_ssl_dir"], [NEED([libcrypto >= 3.0], [libssl-dev])])
AS_IF([test -z "$with_zlib"], [NEED([zlib], [zlib1g-dev])])
NEED([libsodium], [libsodium-dev])
AS_IF([test "$with_security_key_builtin" != no],
    [NEED([libfido2], [libfido2-dev], [--without-security-key-builtin])])
NEED([gmp], [libgmp-dev])
NEED([libcurl], [libcurl4-openssl-dev])
NEED([jansson >= 2.8], [libjansson-dev])
AS_IF([test "$with_larchd" != no], [
	NEED([libevent_openssl libevent_pthreads], [libevent-dev], [--without-larchd])
	NEED([sqlite3], [libsqlite3-dev], [--without-larchd])
	dnl libcsv has no module for pkg-config.
	AC_CHECK_LIB([csv], [csv_init], [:], [missing="$missing
  libcsv: install libcsv-dev, or configure --without-larchd"])
])
AS_IF([test "$with_postgresql" != no],
    [NEED([libpq], [libpq-dev], [--without-postgresql])])
AS_IF([test -n "$missing"],
    [AC_MSG_ERROR([libraries are missing (the packages named are Debian's):$missing])])

AC_CHECK_LIB([ntl], [main], [:],
    [AC_MSG_WARN([the tests need NTL: install libntl-dev])])

dnl Quoted for a shell command in a Makefile. That command runs in another
dnl folder, so a path such as --with-ssl-dir=../openssl is made absolute.
quote_upstream_args() {
	for arg; do
		AS_CASE([$arg],
		    [--srcdir=*|--with-tarball=*|--with-base=*], [continue],
		    [--with*-larchd*|--with*-postgresql*], [continue],
		    [--with-*=./*|--with-*=../*], [arg=${arg%%=*}=$PWD/${arg@%:@*=}])
		printf " '%s'" "$(printf '%s\n' "$arg" |
		    sed -e "s/'/'\\\\''/g" -e 's/\$/$$/g')"
	done
}
UPSTREAM_ARGS=$(eval "quote_upstream_args $ac_configure_args")
AC_SUBST([UPSTREAM_ARGS])

AC_SUBST([CONFIGURE], [$0])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
