#!/bin/sh
# Spells a version from `git describe` so that apt puts it in order: a pre-release before its release,
# and the commits since a tag after that tag.
echo "${1#v}" | sed -E 's/-([0-9]+)-(g[0-9a-f]+)$/+\1.\2/; s/-/~/g'
