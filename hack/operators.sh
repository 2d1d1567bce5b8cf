#!/usr/bin/env bash
# Runs test/operators on the rig: Tekton, OpenKruise and metrics-server, from their own
# manifests, through each hub. `make test-operators` builds the programs that it runs.
#
#   HUBS   the kinds of hub (default: "control-plane cluster"); "node" is the node without Holdfast
#   FOCUS  a regular expression that chooses specs by name
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { echo "operators: $*" >&2; }
die() { say "$@"; exit 1; }

export ASSETS_DIR=${ASSETS_DIR:-$PWD/bin/assets}
source hack/righubs.sh

holdfast=$PWD/bin/holdfast
out=$PWD/bin/operators
tools=$out/tools
read -ra hubs <<<"${HUBS:-control-plane cluster}"

# module_dir PROJECT MODULE prints where the pinned source of a project is.
module_dir() {
  go -C "hack/tools/$1" mod download "$2"
  go -C "hack/tools/$1" list -m -f '{{.Dir}}' "$2"
}

kustomize() { "$rig" run kubectl kustomize "$1" 2> >(grep -v '^# Warning: .* is deprecated' >&2); }

# write_manifests FOLDER writes each project's manifests with the names of the rig's images.
write_manifests() {
  local tekton kruise metrics
  tekton=$(module_dir tekton github.com/tektoncd/pipeline)
  kruise=$(module_dir kruise github.com/openkruise/kruise)
  metrics=$(module_dir metrics-server sigs.k8s.io/metrics-server)
  mkdir "$1"

  cp -R --no-preserve=mode "$tekton/config" "$1/tekton"
  find "$1/tekton" -name '*.yaml' -exec sed -i -E \
    -e 's|ko://github.com/tektoncd/pipeline/cmd/([a-z]+)|localhost/tekton-\1:rig|' \
    -e 's|("-shell-image", )"[^"]+"|\1"localhost/busybox:first"|' {} +

  { kustomize "$kruise/config/default" && echo --- && kustomize "$kruise/config/daemonconfig"; } |
    sed -e 's|image: controller:latest|image: localhost/kruise:rig|' \
      -e 's|imagePullPolicy: Always|imagePullPolicy: IfNotPresent|' >"$1/kruise.yaml"

  # The kubelet's certificate is not from an authority that metrics-server knows.
  kustomize "$metrics/manifests/base" |
    sed -E -e 's|image: .*|image: localhost/metrics-server:rig|' \
      -e 's|^( *- )--kubelet-use-node-status-port$|&\n\1--kubelet-insecure-tls|' >"$1/metrics-server.yaml"
  cp -R --no-preserve=mode "$metrics/manifests/base" "$1/metrics-server"
}

# import_program IMAGE PROGRAM PATH [COMMAND] imports busybox as IMAGE, with PROGRAM at PATH
# as its entry point, and with the files that COMMAND adds in the image's root.
import_program() {
  local files
  files=$(mktemp -d -p "$RIG/tmp")
  chmod 755 "$files"
  install -D "$tools/$2" "$files$3"
  (cd "$files" && "${@:4}")
  "$rig" busybox "localhost/$1:rig" '"Entrypoint": ["'"$3"'"]' "$files"
  rm -r "$files"
}

# Tekton starts its resolvers with `tini -- PROGRAM`.
add_tini() { install -D /dev/stdin sbin/tini <<<$'#!/bin/sh\nshift\nexec "$@"'; }

add_log_folder() { install -d -m 1777 log; }

# Kruise's image has no kruise-daemon, which is a node agent and cannot work through a hub.
import_images() {
  local name
  for name in controller entrypoint events nop webhook workingdirinit; do
    import_program tekton-$name tekton/$name /ko-app/$name
  done
  import_program tekton-resolvers tekton/resolvers /ko-app/resolvers add_tini
  import_program kruise kruise/kruise /manager add_log_folder
  import_program metrics-server metrics-server/metrics-server /metrics-server
}

# suite KIND KUBECONFIG [FLAG...]
suite() {
  "$rig" run env E2E_HUB_KIND="$1" E2E_HUB_KUBECONFIG="$2" E2E_TARGET_KUBECONFIG="$RIG/node.kubeconfig" \
    E2E_HOLDFAST="$holdfast" E2E_MANIFESTS="$RIG/manifests" E2E_METRICS_SERVER="$tools/metrics-server/metrics-server" \
    E2E_RIG="$rig" RIG="$RIG" ASSETS_DIR="$ASSETS_DIR" \
    "$PWD/bin/tools/ginkgo" --timeout=20m --no-color --silence-skips --fail-on-empty "${@:3}" "$out/operators.test" 2>&1 |
    tee -a "$RIG/log/suite.log"
}

# run_on KIND has a new rig for each kind of hub, since they would share the node's namespaces.
run_on() (
  set -e
  local kubeconfig began=$SECONDS
  say "$1: starting; the logs go to bin/operators/$1"
  start_rig "$out/$1"
  write_manifests "$RIG/manifests"
  import_images
  case $1 in
    node) kubeconfig=$RIG/node.kubeconfig ;;
    control-plane)
      start_control_plane_hub "$holdfast" --assets-dir "$ASSETS_DIR"
      kubeconfig=$RIG/start/admin.kubeconfig
      ;;
    cluster)
      # The hub calls webhooks through EndpointSlices that lead to this address, and those cannot hold loopback.
      start_cluster_hub "$holdfast" --kubelet-bind-address "$hub_address:9444"
      kubeconfig=$RIG/hub.kubeconfig
      ;;
  esac
  suite "$1" "$kubeconfig" --label-filter=install
  suite "$1" "$kubeconfig" --label-filter='!install' --procs=6 ${FOCUS:+--focus="$FOCUS"}
  say "$1: passed in $((SECONDS - began))s"
)

for hub in "${hubs[@]}"; do
  [[ $hub =~ ^(control-plane|cluster|node)$ ]] || die "HUBS has '$hub': choose from control-plane, cluster and node"
done
go test -c -vet=off -tags e2e -o "$out/operators.test" ./test/operators

failed=()
trap 'exit 1' INT TERM
for hub in "${hubs[@]}"; do
  # Left of ||, the function would go on after an error.
  set +e
  run_on "$hub"
  status=$?
  set -e
  ((status == 0)) || failed+=("$hub")
done
((${#failed[@]} == 0)) || die "FAILED on: ${failed[*]}. The logs are in bin/operators"
