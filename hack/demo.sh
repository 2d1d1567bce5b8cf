#!/usr/bin/env bash
# Runs a hub with two demo targets, places config/samples/shop.yaml, and keeps
# running until Ctrl-C. `make demo` builds what it needs first.
#
#   DATA_DIR  the hub's data folder (default: .holdfast)
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

data=${DATA_DIR:-.holdfast}
[[ $data == /* ]] || data=$PWD/$data
export PATH=$PWD/bin:$PWD/bin/assets:$PATH KUBECONFIG=$data/admin.kubeconfig

# The hub's output passes through a pipe, so that this script sees when it is ready.
scratch=$(mktemp -d)
mkfifo "$scratch/output"
holdfast start --data-dir "$data" --assets-dir bin/assets --demo-targets 2 >"$scratch/output" &
hub=$!
exec 3<"$scratch/output"
rm -r "$scratch"

# The hub gets a process group's Ctrl-C too, and takes a second signal for "now".
# So it is told to stop only if it has not said that it is stopping.
stop() {
  local line
  trap '' INT TERM
  if ! read -r -t 1 line <&3; then kill "$hub" 2>/dev/null || true; fi
  [[ -z ${line:-} ]] || echo "$line"
  cat <&3
  wait "$hub" || exit
}
trap stop EXIT
trap 'exit 0' INT TERM

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

until [[ ${line:-} == "The hub is ready"* ]]; do
  IFS= read -r line <&3 || exit 1
  echo "$line"
done

show kubectl apply -f config/samples/shop.yaml
show holdfast bind compute root --timeout 2m
show kubectl rollout status deployment/web -n shop --timeout 2m
show kubectl get synctargets
show kubectl get assignments

target=$(kubectl get placements -o 'jsonpath={.items[0].status.targets[0].name}')
target=${target:-east}
show kubectl --kubeconfig "$data/$target.kubeconfig" get pods -n shop

printf -v quoted %q "$data"
cat <<END

The shop runs on $target. In another terminal:

  export PATH=$(printf %q "$PWD/bin:$PWD/bin/assets"):\$PATH KUBECONFIG=$quoted/admin.kubeconfig

Run something of your own. On a target, "default" is taken, so it becomes default-<hash>:

  kubectl create deployment hello --image=nginx
  kubectl rollout status deployment/hello
  kubectl --kubeconfig $quoted/$target.kubeconfig get pods -A

Cut the link. $target is Lost after 10s, and its pods keep running. A minute later
the shop starts on the other target. The old pods go only once the link is back:

  holdfast demo cut $target --data-dir $quoted
  kubectl get synctargets,assignments
  kubectl --kubeconfig $quoted/$target.kubeconfig get pods -n shop
  holdfast demo restore $target --data-dir $quoted

Ctrl-C stops the demo. To start afresh, then remove $data.
END
wait "$hub"
