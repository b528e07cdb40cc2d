#!/usr/bin/env bash
# Builds a static archive in dist/ for each OS/ARCH, and their checksums.
set -euo pipefail
cd "$(dirname "$0")/.."

rm -rf dist
mkdir dist
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=flux-health_${os}_${arch}
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags '-s -w' -o "dist/$name/" ./cmd/flux-health
  cp LICENSE README.md docs/install.md "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/${name:?}"
done
cd dist
shasum -a 256 ./*.tar.gz | sed 's| \./| |' >checksums.txt
