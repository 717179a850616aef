#!/usr/bin/env bash
# Builds the release into dist/: an archive for each target, a .deb for each Linux one, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${VERSION:-} ]] && ! git rev-parse HEAD &>/dev/null; then
	echo "This is no git checkout, so name the version: make dist VERSION=v1.2.3" >&2
	exit 1
fi
readonly version=${VERSION:-$(git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "v0.0.0-$(git rev-list --count HEAD)-g$(git rev-parse --short HEAD)")}
readonly targets=${TARGETS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}
readonly nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
export CGO_ENABLED=0

if [[ $targets == *windows* ]] && ! command -v zip >/dev/null; then
	echo "The archive for Windows needs zip: install it, or name other TARGETS." >&2
	exit 1
fi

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
	GOOS=$os GOARCH=$arch deploy/notices.sh >"dist/$name/NOTICES"
	cp -R LICENSE README.md docs dist/completion "dist/$name"
	if [[ $os == windows ]]; then
		(cd dist && zip -qr "$name.zip" "$name")
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	if [[ $os == linux ]]; then
		ARCH=$arch PACKAGE_VERSION=$(deploy/debian/version.sh "$version") STAGE=dist/$name go run "$nfpm" package -f deploy/debian/nfpm.yaml -p deb -t dist
	fi
	rm -r "dist/$name"
done
rm -r dist/native dist/completion
(cd dist && { sha256sum freshet* 2>/dev/null || shasum -a 256 freshet*; } >SHA256SUMS)
