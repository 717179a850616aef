#!/usr/bin/env bash
# Builds the release into dist/: an archive for each target, a .deb for each Linux one, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

readonly version=${VERSION:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "v0.0.0-$(git rev-parse --short HEAD)")}
readonly targets=${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}
readonly nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
export CGO_ENABLED=0

if [[ $targets == *windows* ]] && ! command -v zip >/dev/null; then
	echo "The archive for Windows needs zip: install it, or name other TARGETS." >&2
	exit 1
fi

# notices prints the licences of all that a target's binary holds.
notices() {
	printf 'Freshet %s includes the software below. The source of each Go module, River'\''s under the\n' "$version"
	printf 'MPL-2.0 among them, is to be had with `go mod download MODULE@VERSION`.\n'
	printf '\n==== Go\n\n'
	cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/freshet | sort -u |
		while read -r module dir; do
			printf '\n==== %s\n\n' "$module"
			find "$dir" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' -exec cat {} + |
				grep '' || { echo "$module has no licence file." >&2 && exit 1; }
		done
	find internal -type f -iname '*licen[cs]e*' ! -path '*/testdata/*' | sort | while read -r file; do
		printf '\n==== %s\n\n' "$file"
		cat "$file"
	done
}

rm -rf dist
mkdir -p dist/completion
go build -trimpath -o dist/native ./cmd/freshet
for shell in bash zsh fish; do
	dist/native completion "$shell" >"dist/completion/freshet.$shell"
done

for target in $targets; do
	os=${target%/*} arch=${target#*/}
	name=freshet_${version#v}_${os}_$arch
	mkdir "dist/$name"
	GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/freshet
	GOOS=$os GOARCH=$arch notices >"dist/$name/NOTICES"
	cp -R LICENSE README.md docs dist/completion "dist/$name"
	if [[ $os == windows ]]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	if [[ $os == linux ]]; then
		package_version=${version#v}
		ARCH=$arch PACKAGE_VERSION=${package_version//-/+} STAGE=dist/$name go run "$nfpm" package -f deploy/debian/nfpm.yaml -p deb -t dist
	fi
	rm -r "dist/$name"
done
rm -r dist/native dist/completion
(cd dist && { sha256sum freshet* 2>/dev/null || shasum -a 256 freshet*; } >SHA256SUMS)
