#!/usr/bin/env bash
# Runs Kubernetes' conformance specs for apps, node and storage on the rig: straight
# on its node, and then through each hub. It compares the reports, and checks them
# against test/conformance/differences.yaml. `make conformance` builds what it runs.
#
#   HUBS         the kinds of hub (default: "control-plane cluster"); empty for the node alone
#   FOCUS        a regular expression that chooses specs by name
#   NODE_REPORT  the node's report.json from an earlier run, to use in place of a new one
#   PARALLEL     how many specs run at once (default: 12)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { echo "conformance: $*" >&2; }
die() { say "$@"; exit 1; }

export ASSETS_DIR=${ASSETS_DIR:-$PWD/bin/assets}
source hack/righubs.sh

holdfast=$PWD/bin/holdfast
tools=$PWD/bin/conformance/tools
# A focused run has a folder of its own, so that it leaves the full reports alone.
out=$PWD/bin/conformance${FOCUS:+/focused}
# The packages of these specs also bring in some of other groups.
labels='Conformance && (sig-apps || sig-node || sig-storage) && !Serial && !Slow && !Disruptive'
read -ra hubs <<<"${HUBS-control-plane cluster}"

# stand_in NAME CONFIG_FIELDS [COMMAND] imports busybox as the image NAME, with the
# files that COMMAND makes in an empty folder.
stand_in() {
  local files
  files=$(mktemp -d -p "$RIG/tmp")
  (
    cd "$files"
    chmod 755 .
    mkdir etc
    echo root:x:0:0:root:/root:/bin/sh >etc/passwd
    echo root:x:0: >etc/group
    "${@:3}"
  )
  "$rig" busybox "localhost/$1" "$2" "$files"
}

add_agnhost() {
  cp "$tools/agnhost" .
  ln -s agnhost agnhost-2
  # It serves HTTPS with these, to clients that verify nothing.
  install -m 644 "$RIG/pki/node/server.crt" localhost.crt
  install -m 644 "$RIG/pki/node/server.key" localhost.key
  # Lifecycle hooks run `curl URL`.
  install -D /dev/stdin bin/curl <<<$'#!/bin/sh\nexec wget -q -O - "$@"'
}

# Debian's busybox has a shell that drops variables with names like data-1, which specs look for.
# So `sh` is bash. /bin/sh stays busybox, since another spec expects its very words.
add_shell() {
  # shellcheck disable=SC2046 # one word for each library
  cp --parents --dereference /bin/bash $(ldd /bin/bash | grep -o '/[^ ]*') .
  mkdir -p usr/local/bin
  ln -s /bin/bash usr/local/bin/sh
}

add_setuid_program() { install -D -m 4755 "$tools/nonewprivs" bin/nnp; }

# StatefulSet specs move this page away to make a pod unready, so the server must have no other.
htdocs=usr/local/apache2/htdocs
add_page() {
  mkdir -p $htdocs
  echo "It works!" >$htdocs/index.html
}

# The rig reaches no registry. It gets the images that the specs name, made of
# busybox and of programs from Kubernetes' module.
import_images() {
  local name
  printf '%s: localhost\n' promoterE2eRegistry gcRegistry >"$RIG/registries.yaml"
  stand_in agnhost:2.56 '"Entrypoint": ["/agnhost"], "Cmd": ["pause"]' add_agnhost
  stand_in nonewprivs:1.3 '"Cmd": ["nnp"]' add_setuid_program
  stand_in busybox:1.37.0-1 '"Cmd": ["sh"]' add_shell
  # A container's first process ignores SIGTERM unless it has a handler, and the real ones have.
  stand_in pause:3.10.1 '"Entrypoint": ["sh", "-c", "trap \"exit 0\" TERM; sleep 2147483647 & wait"]'
  for name in httpd:2.4.38-4 httpd:2.4.39-4 nginx:1.14-4 nginx:1.15-4; do
    # The label gives each its own digest.
    stand_in $name '"Labels": {"name": "'$name'"}, "Cmd": ["sh", "-c", "trap \"exit 0\" TERM; httpd -f -h /'$htdocs' & wait"]' add_page
  done
}

# place KUBECONFIG makes the rig's node the hub's one target, and sends the specs' namespaces there.
place() {
  local admin=("$rig" run env KUBECONFIG="$1")
  "${admin[@]}" "$holdfast" workload sync rig --target-kubeconfig "$RIG/node.kubeconfig"
  # Some specs use host paths, host ports and privileged containers, which the default
  # level refuses. The others label their namespace with a stricter one, which still holds.
  "${admin[@]}" kubectl patch synctarget rig --type merge --patch '{"spec": {"podSecurity": "privileged"}}'
  # Kubernetes' framework puts this label on every namespace that it makes.
  "${admin[@]}" "$holdfast" bind compute root --name conformance --namespace-selector e2e-framework
}

# run_specs FOLDER KUBECONFIG [FLAG...] leaves report.json and suite.log in FOLDER. That
# specs fail is no error here: the comparison judges them, and whether the run was whole.
run_specs() {
  "$rig" run env KUBE_TEST_REPO_LIST="$RIG/registries.yaml" "$tools/ginkgo" --procs="${PARALLEL:-12}" --timeout=90m \
    --no-color --silence-skips --output-dir="$1" --json-report=report.json \
    --label-filter="$labels" ${FOCUS:+--focus="$FOCUS"} \
    "$tools/conformance.test" -- --kubeconfig="$2" "${@:3}" >"$1/suite.log" 2>&1 || true
  [[ -s $1/report.json ]] || die "the specs left no report: see $1/suite.log"
}

# run_on PLACE runs the specs on the node, or through a kind of hub. Each run has a
# new rig, so that what one leaves behind cannot fail the next.
run_on() (
  local folder=$out/$1 began=$SECONDS
  say "$1: starting; the specs' output goes to ${folder#"$PWD"/}/suite.log"
  rm -rf "$folder"
  mkdir -p "$folder"
  start_rig "$folder/logs"
  import_images
  case $1 in
    node) run_specs "$folder" "$RIG/node.kubeconfig" ;;
    control-plane)
      start_control_plane_hub "$holdfast" --assets-dir "$ASSETS_DIR"
      place "$RIG/start/admin.kubeconfig"
      run_specs "$folder" "$RIG/start/admin.kubeconfig"
      ;;
    cluster)
      start_cluster_hub "$holdfast"
      place "$RIG/hub.kubeconfig"
      # On this kind of hub, a namespace without the label is in no workspace.
      run_specs "$folder" "$RIG/hub.kubeconfig" --namespace-labels=workload.kcp.io/workspace=root
      ;;
  esac
  say "$1: done in $((SECONDS - began))s"
)

for hub in "${hubs[@]}"; do
  [[ $hub == control-plane || $hub == cluster ]] || die "HUBS has '$hub': choose from control-plane and cluster"
done
[[ -z ${NODE_REPORT:-} || -f $NODE_REPORT ]] || die "NODE_REPORT names no file: $NODE_REPORT"
go build -o "$tools/compare" ./test/conformance

[[ -n ${NODE_REPORT:-} ]] || run_on node
reports=("node=${NODE_REPORT:-$out/node/report.json}")
for hub in "${hubs[@]}"; do
  run_on "$hub"
  reports+=("$hub=$out/$hub/report.json")
done
mkdir -p "$out"
"$tools/compare" test/conformance/differences.yaml "${reports[@]}" | tee "$out/summary.txt"
