#!/usr/bin/env bash
# Fails if a generated file is stale or go.mod is untidy. It generates into a
# copy, so it changes nothing and does not care what is committed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
for entry in *; do
  [[ $entry == bin ]] || cp -R "$entry" "$copy"
done
# The CRD of a kind that is gone is stale too.
rm -r "$copy/config/crd/bases"
ln -s "$PWD/bin" "$copy/bin"
make --no-print-directory --silent -C "$copy" --assume-old=bin/tools/controller-gen generate manifests
# These are made from here, since the copy would have to be compiled again.
make --no-print-directory --silent docs REFERENCE="$copy/docs/reference"

status=0
for dir in api config charts docs; do
  diff -ru "$dir" "$copy/$dir" || { echo "verify: $dir is stale: run 'make generate manifests docs'" >&2; status=1; }
done
go mod tidy -diff || { echo "verify: go.mod is untidy: run 'go mod tidy'" >&2; status=1; }
go -C hack/image mod tidy -diff || { echo "verify: hack/image/go.mod is untidy" >&2; status=1; }
exit $status
