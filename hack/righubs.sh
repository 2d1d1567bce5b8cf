# shellcheck shell=bash
# Starts the rig of hack/realnode.sh, and a hub of either kind beside its node.
# A script sources this from the top of the repository, and defines `die`.

rig=$PWD/hack/realnode.sh
hub_address=$("$rig" address)

# start_rig LOGS starts a rig and sets RIG. When the shell exits, the rig is
# taken down, and its logs replace the folder LOGS.
start_rig() {
  rig_logs=$1
  RIG=$(mktemp -d)/rig
  export RIG
  trap stop_rig EXIT
  trap 'exit 1' INT TERM
  "$rig" up
}

stop_rig() {
  trap '' INT TERM
  rm -rf "$rig_logs"
  mkdir -p "$rig_logs"
  cp "$RIG"/log/* "$RIG"/start/hub/logs/* "$rig_logs" 2>/dev/null || true
  "$rig" down
  rmdir "${RIG%/rig}"
}

# await_hub NAME TEXT
await_hub() {
  local end=$((SECONDS + 180))
  until grep -qs "$2" "$RIG/log/$1.log"; do
    ((SECONDS < end)) && ! grep -s '^holdfast: ' "$RIG/log/$1.log" >&2 || die "the $1 hub did not start"
    sleep 0.5
  done
}

# start_control_plane_hub HOLDFAST [FLAG...] runs `holdfast start`, which finds no
# programs through the environment. Its kubeconfig is $RIG/start/admin.kubeconfig.
start_control_plane_hub() {
  "$rig" beside control-plane env PATH= KUBEBUILDER_ASSETS= "$1" start --data-dir "$RIG/start" \
    --external-hostname "$hub_address" "${@:2}"
  await_hub control-plane "The hub is ready"
}

# start_cluster_hub HOLDFAST [FLAG...] makes a hub of the rig's second cluster, whose kubeconfig is $RIG/hub.kubeconfig.
# The operator has only its generated RBAC and, unless a flag says otherwise, the defaults of its kubelet endpoint.
start_cluster_hub() {
  local admin=("$rig" run kubectl --kubeconfig "$RIG/hub.kubeconfig") token
  "${admin[@]}" apply --server-side -k config/crd >/dev/null
  "${admin[@]}" apply --server-side -k config/rbac >/dev/null
  "${admin[@]}" wait --for condition=Established --all customresourcedefinitions >/dev/null
  token=$("${admin[@]}" -n holdfast-system create token holdfast-operator --duration 24h)
  sed "s|^users: .*|users: [{name: admin, user: {token: $token}}]|" "$RIG/hub.kubeconfig" >"$RIG/operator.kubeconfig"
  "$rig" beside cluster "$1" operator --kubeconfig "$RIG/operator.kubeconfig" --hub-kind cluster \
    --hub-url "https://$hub_address:6443" --agent-url "https://$hub_address:8443" "${@:2}"
  await_hub cluster "The operator is ready"
}
