#!/bin/sh
# Usage: sh make-certificate.sh HOST NAME
# Writes NAME.pem and NAME.key here, for the server that clients reach as HOST (a name or an IPv4 address).
# The first run also makes the authority: give ca.pem to every client, and keep ca.key off the casino floor.
# A casino that has an authority of its own should use that instead.
set -eu
[ $# -eq 2 ] || { echo "Usage: sh make-certificate.sh HOST NAME" >&2; exit 2; }
host=$1 name=$2
case $host in *[!0-9.]*) kind=DNS ;; *) kind=IP ;; esac
umask 077

certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc "$@"
}

[ -f ca.key ] || certificate -days 3650 -subj "/CN=Table controller authority" \
    -addext "keyUsage=critical,keyCertSign" -keyout ca.key -out ca.pem
certificate -days 825 -subj "/CN=$host" -CA ca.pem -CAkey ca.key \
    -addext "basicConstraints=critical,CA:FALSE" -addext "extendedKeyUsage=serverAuth" \
    -addext "subjectAltName=$kind:$host" -keyout "$name.key" -out "$name.pem"
chmod 644 ca.pem "$name.pem"
