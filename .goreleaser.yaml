# `make dist` builds all of this but the image into dist/. A pushed tag publishes it: see .github/workflows/release.yml.
version: 2
project_name: freshet

env:
  - CGO_ENABLED=0

before:
  hooks:
    - make extras

builds:
  - main: ./cmd/freshet
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      # Each target links other modules.
      post:
        - cmd: sh -c 'deploy/notices.sh >bin/extras/NOTICES_{{ .Os }}_{{ .Arch }}'
          env: ["GOOS={{ .Os }}", "GOARCH={{ .Arch }}"]

archives:
  - wrap_in_directory: true
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - { src: "bin/extras/NOTICES_{{ .Os }}_{{ .Arch }}", strip_parent: true }
      - { src: bin/extras/freshet.1.gz, strip_parent: true }
      - { src: bin/extras/completion/*, dst: completion, strip_parent: true }

nfpms:
  - formats: [deb, rpm]
    section: web
    maintainer: The Freshet project
    homepage: https://github.com/freshet/freshet
    license: MIT
    description: |
      Self-hosted web watcher
      Crawls sites, turns every real change into an event, and delivers
      the events that match standing queries.
    contents:
      - { src: "bin/extras/NOTICES_linux_{{ .Arch }}", dst: /usr/share/doc/freshet/NOTICES }
      - { src: bin/extras/freshet.1.gz, dst: /usr/share/man/man1/freshet.1.gz }
      - { src: bin/extras/completion/freshet.bash, dst: /usr/share/bash-completion/completions/freshet }
      - { src: bin/extras/completion/freshet.zsh, dst: /usr/share/zsh/vendor-completions/_freshet, packager: deb }
      - { src: bin/extras/completion/freshet.zsh, dst: /usr/share/zsh/site-functions/_freshet, packager: rpm }
      - { src: bin/extras/completion/freshet.fish, dst: /usr/share/fish/vendor_completions.d/freshet.fish }
      - { src: LICENSE, dst: /usr/share/doc/freshet/copyright }
      - { src: docs/*.md, dst: /usr/share/doc/freshet/ }
      - { src: deploy/freshet.service, dst: /lib/systemd/system/freshet.service, packager: deb }
      - { src: deploy/freshet.service, dst: /usr/lib/systemd/system/freshet.service, packager: rpm }
      - { src: deploy/env, dst: /etc/freshet/env, type: config|noreplace, file_info: { mode: 0600 } }
    scripts:
      postinstall: deploy/package/postinst
      preremove: deploy/package/prerm
      postremove: deploy/package/postrm
    overrides:
      deb:
        dependencies: [ca-certificates, passwd]
        suggests: ["chromium-headless-shell | chromium"]
      rpm:
        dependencies: [ca-certificates, /usr/sbin/useradd, util-linux]
        suggests: [chromium]

dockers:
  - &image
    goarch: amd64
    use: buildx
    dockerfile: deploy/Dockerfile
    image_templates: ["ghcr.io/freshet/freshet:{{ .Version }}-amd64"]
    extra_files: [LICENSE, bin/extras/NOTICES_linux_amd64]
    build_flag_templates: [--platform=linux/amd64, --build-arg=BINARY=release, --provenance=false]
  - <<: *image
    goarch: arm64
    image_templates: ["ghcr.io/freshet/freshet:{{ .Version }}-arm64"]
    extra_files: [LICENSE, bin/extras/NOTICES_linux_arm64]
    build_flag_templates: [--platform=linux/arm64, --build-arg=BINARY=release, --provenance=false]

docker_manifests:
  - name_template: "ghcr.io/freshet/freshet:{{ .Version }}"
    image_templates: &images
      - "ghcr.io/freshet/freshet:{{ .Version }}-amd64"
      - "ghcr.io/freshet/freshet:{{ .Version }}-arm64"
  - name_template: ghcr.io/freshet/freshet:latest
    image_templates: *images
    skip_push: auto # not for a pre-release

checksum:
  name_template: SHA256SUMS

snapshot:
  # A pre-release of the next version, so that package managers put it after the last tag.
  version_template: "{{ incpatch .Version }}-dev.{{ .CommitTimestamp }}"

changelog:
  disable: true

release:
  github: { owner: freshet, name: freshet }
  prerelease: auto
  header: See the [changelog](https://github.com/freshet/freshet/blob/{{ .Tag }}/CHANGELOG.md) for what is new, and the upgrade steps.
