#!/usr/bin/env bash
# Prints the licences of all that the binary holds, for the target in GOOS and GOARCH.
set -euo pipefail
cd "$(dirname "$0")/.."

licences_in() {
	find "$1" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname unlicense -o -iname 'copying*' -o -iname 'notice*' -o -iname patents \) ! -name '*.go' | sort
}

cat <<'END'
Freshet includes the software below. The source of each Go module is to be had with
`go mod download MODULE@VERSION`. Two parts are under the Mozilla Public License 2.0, whose text
follows under github.com/riverqueue/river: River, and the Public Suffix List (https://publicsuffix.org)
inside golang.org/x/net.

==== Go

END
cat "$(go env GOROOT)/LICENSE"

# A module may have borrowed code under a licence of its own, in any folder above a package that is linked.
go list -deps -f '{{if and .Module (not .Module.Main)}}{{.Module.Path}}@{{.Module.Version}}|{{.Module.Dir}}|{{.Dir}}{{end}}' ./cmd/freshet |
	while IFS='|' read -r module root dir; do
		while [[ $dir == "$root"* ]]; do
			echo "$module|$root|$dir"
			dir=${dir%/*}
		done
	done | LC_ALL=C sort -u |
	while IFS='|' read -r module root dir; do
		if [[ $dir == "$root" && -z $(licences_in "$dir") ]]; then
			echo "$module has no licence file." >&2
			exit 1
		fi
		licences_in "$dir" | while read -r file; do
			printf '\n==== %s\n\n' "$module${file#"$root"}"
			cat "$file"
		done
	done

find internal -type f -iname '*licen[cs]e*' ! -path '*/testdata/*' | sort | while read -r file; do
	printf '\n==== %s\n\n' "$file"
	cat "$file"
done
