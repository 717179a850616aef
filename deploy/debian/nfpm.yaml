name: freshet
arch: ${ARCH}
version: ${PACKAGE_VERSION}
version_schema: none
section: web
maintainer: The Freshet project
license: MIT
description: |
  Self-hosted web watcher
  Crawls sites, turns every real change into an event, and delivers
  the events that match standing queries.
depends: [ca-certificates, passwd]
suggests: ["chromium-headless-shell | chromium"]
contents:
  - { src: "${STAGE}/freshet", dst: /usr/bin/freshet, expand: true }
  - { src: "${STAGE}/NOTICES", dst: /usr/share/doc/freshet/NOTICES, expand: true }
  - { src: "${STAGE}/completion/freshet.bash", dst: /usr/share/bash-completion/completions/freshet, expand: true }
  - { src: "${STAGE}/completion/freshet.zsh", dst: /usr/share/zsh/vendor-completions/_freshet, expand: true }
  - { src: "${STAGE}/completion/freshet.fish", dst: /usr/share/fish/vendor_completions.d/freshet.fish, expand: true }
  - { src: LICENSE, dst: /usr/share/doc/freshet/copyright }
  - { src: docs/*.md, dst: /usr/share/doc/freshet/ }
  - { src: deploy/freshet.service, dst: /lib/systemd/system/freshet.service }
  - { src: deploy/env, dst: /etc/freshet/env, type: config|noreplace, file_info: { mode: 0600 } }
scripts:
  postinstall: deploy/debian/postinst
  preremove: deploy/debian/prerm
  postremove: deploy/debian/postrm
