# `make package` sets the variables, and runs nfpm from the top of the checkout.
name: stratad
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: database
maintainer: The stratad maintainers
description: |-
  Approximate SQL, with error bounds, over Kafka topics
  stratad stores each row once, keeps stratified samples and rollups, and
  answers aggregate queries from them over the PostgreSQL protocol and HTTP.
depends: ["libc6 (>= ${GLIBC})", libgcc-s1, libstdc++6, passwd, procps]
umask: 0o022
contents:
  - {src: "${DIST}/stratad/stratad", dst: /usr/bin/stratad, expand: true}
  - {src: deploy/stratad.service, dst: /lib/systemd/system/stratad.service}
  - {src: deploy/stratad.yaml, dst: /etc/stratad/stratad.yaml, type: config|noreplace}
  - {dst: /etc/stratad/conf.d, type: dir}
  - {src: deploy/alerts.yaml, dst: /usr/share/stratad/alerts.yaml}
  - {src: docs/*, dst: /usr/share/doc/stratad/}
  - {src: "${DIST}/stratad/completions/stratad.bash", dst: /usr/share/bash-completion/completions/stratad, expand: true}
  - {src: "${DIST}/stratad/completions/stratad.zsh", dst: /usr/share/zsh/vendor-completions/_stratad, expand: true}
  - {src: "${DIST}/stratad/completions/stratad.fish", dst: /usr/share/fish/vendor_completions.d/stratad.fish, expand: true}
scripts:
  postinstall: deploy/postinst
  preremove: deploy/prerm
  postremove: deploy/postrm
