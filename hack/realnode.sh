#!/usr/bin/env bash
# The rig: a one-node cluster that runs real containers, and beside it, as if on
# another machine, an ordinary cluster with no node. Both are confined to Linux
# namespaces of their own, with no route out.
#
#   realnode.sh check                  say why this machine cannot run the rig, if so
#   realnode.sh up                     start; returns when the node is Ready
#   realnode.sh run CMD...             run CMD in the node's network, which reaches both
#   realnode.sh beside NAME CMD...     start CMD on the other machine, logging to log/NAME.log
#   realnode.sh address                print the other machine's address
#   realnode.sh image TAR NAME ALIAS   import the image NAME from an archive, also as ALIAS
#   realnode.sh busybox NAME JSON DIR  import busybox, with DIR's files added, as the image NAME;
#                                      JSON is fields of its config, such as '"Cmd": ["sh"]'
#   realnode.sh down                   stop everything, and delete the state folder
#
#   RIG          the state folder, with node.kubeconfig, hub.kubeconfig and log/
#   ASSETS_DIR   where hack/assets.sh keeps programs (default: bin/assets)
#
# It needs root, Debian 12 and cgroup v1. Debian's packages are unpacked beside
# the other programs and never installed, so no service starts.
set -euo pipefail

SELF=$(readlink -f "$0")
export RIG=${RIG:-${TMPDIR:-/tmp}/holdfast-rig} ASSETS_DIR=${ASSETS_DIR:-${SELF%/hack/*}/bin/assets}
TOOLS=$ASSETS_DIR/debian
PACKAGES=(containerd runc containernetworking-plugins busybox-static nftables iproute2 procps openssl)
export PATH=$TOOLS/usr/bin:$TOOLS/usr/sbin:$TOOLS/bin:$TOOLS/sbin:$ASSETS_DIR:$PATH:/usr/sbin:/sbin
LD_LIBRARY_PATH=$TOOLS/usr/lib/$(uname -m)-linux-gnu:$TOOLS/lib/$(uname -m)-linux-gnu
export LD_LIBRARY_PATH

# These addresses exist only inside the rig's own network namespaces.
NODE_IP=10.77.0.1 HUB_IP=10.77.0.2
POD_CIDR=10.78.0.0/24 SVC_CIDR=10.79.0.0/24 API_SVC_IP=10.79.0.1
PAUSE=localhost/pause:rig
CRI=$RIG/containerd.sock

say() { echo "realnode: $*" >&2; }
die() { say "$@"; exit 1; }

# await SECONDS WHAT CMD...: poll until CMD succeeds.
await() {
  local end=$((SECONDS + $1)) what=$2
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < end)) || die "timed out waiting for $what (logs: $RIG/log)"
    sleep 0.3
  done
}

# ---------------------------------------------------------------- preparation

check() {
  [[ $(uname -s) == Linux ]] || die "the rig needs Linux"
  [[ $EUID == 0 ]] || die "the rig needs root"
  [[ -d /sys/fs/cgroup/memory ]] || die "the rig needs cgroup v1"
  grep -qx VERSION_CODENAME=bookworm /etc/os-release || die "the rig needs Debian 12"
  unshare --mount --net --pid --cgroup --fork true || die "the rig needs the right to make namespaces"
}

# fetch_tools unpacks the packages, and those of their libraries that the machine
# lacks. It keeps package lists of its own, so the machine's may be absent or stale.
fetch_tools() {
  [[ -e $TOOLS/.pin && $(<"$TOOLS/.pin") == "${PACKAGES[*]}" ]] && return
  say "fetching Debian's ${PACKAGES[*]}"
  local apt=$TOOLS/apt deb
  rm -rf "$TOOLS"
  mkdir -p "$apt"/{lists,archives}/partial
  local options=(-qq -o APT::Sandbox::User=root -o Debug::NoLocking=1 -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt")
  apt-get "${options[@]}" update || die "could not read Debian's package lists"
  apt-get "${options[@]}" install --download-only --reinstall --no-install-recommends "${PACKAGES[@]}" >&2 ||
    die "could not download Debian's packages"
  for deb in "$apt"/archives/*.deb; do dpkg-deb -x "$deb" "$TOOLS"; done
  rm -r "$apt"
  echo "${PACKAGES[*]}" >"$TOOLS/.pin"
}

# make_image ROOTFS TAG CONFIG_FIELDS OUT writes an archive with one layer.
make_image() {
  local dir sum
  dir=$(mktemp -d -p "$RIG/tmp")
  tar -C "$1" --owner=0 --group=0 -cf "$dir/layer.tar" .
  sum=$(sha256sum <"$dir/layer.tar")
  cat >"$dir/config.json" <<E
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "config": {"Env": ["PATH=/usr/local/bin:/bin"], $3},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:${sum%% *}"]}}
E
  echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"$2\"],\"Layers\":[\"layer.tar\"]}]" >"$dir/manifest.json"
  tar -C "$dir" -cf "$4" manifest.json config.json layer.tar
  rm -r "$dir"
}

make_images() {
  local root=$RIG/tmp/rootfs applet
  mkdir -p "$root"/{bin,etc,tmp}
  chmod 1777 "$root/tmp"
  cp "$TOOLS/bin/busybox" "$root/bin/"
  for applet in $("$root/bin/busybox" --list); do
    [[ $applet == busybox ]] || ln -s busybox "$root/bin/$applet"
  done
  make_image "$root" $PAUSE '"Entrypoint": ["sleep", "2147483647"]' "$RIG/images/pause.tar"
  # These two differ in their digests, so that a container can change from one to the other.
  make_image "$root" localhost/busybox:first '"Entrypoint": ["sh"]' "$RIG/images/first.tar"
  make_image "$root" localhost/busybox:second '"Entrypoint": ["ash"]' "$RIG/images/second.tar"
}

# make_pki NAME IP: a CA, a serving and an admin certificate, NAME.kubeconfig, and a second
# CA for the certificate with which the API server calls aggregated APIs.
make_pki() (
  mkdir -p "$RIG/pki/$1" && cd "$RIG/pki/$1"
  cert() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
      -keyout "$1.key" -out "$1.crt" -subj "$2" "${@:3}" 2>>"$RIG/log/openssl.log"
  }
  leaf=(-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE)
  cert ca "/CN=$1-ca"
  cert server "/CN=$1" "${leaf[@]}" -addext "subjectAltName=IP:$2,IP:127.0.0.1,IP:$API_SVC_IP"
  cert admin /O=system:masters/CN=admin "${leaf[@]}"
  cert front-proxy-ca "/CN=$1-front-proxy-ca"
  cert front-proxy /CN=front-proxy -CA front-proxy-ca.crt -CAkey front-proxy-ca.key -addext basicConstraints=CA:FALSE
  openssl ecparam -name prime256v1 -genkey -noout -out sa.key
  cat >"$RIG/$1.kubeconfig" <<E
apiVersion: v1
kind: Config
current-context: $1
contexts: [{name: $1, context: {cluster: $1, user: admin}}]
clusters: [{name: $1, cluster: {server: "https://$2:6443", certificate-authority-data: $(base64 -w0 ca.crt)}}]
users: [{name: admin, user: {client-certificate-data: $(base64 -w0 admin.crt), client-key-data: $(base64 -w0 admin.key)}}]
E
)

write_configs() {
  cat >"$RIG/containerd.toml" <<E
version = 2
root = "$RIG/containerd"
state = "/run/containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs", "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs"]
[grpc]
address = "$CRI"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE"
restrict_oom_score_adj = true  # never ask for a score below our own
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "$TOOLS/usr/lib/cni"
conf_dir = "$RIG/cni"
E
  cat >"$RIG/cni/10-rig.conflist" <<E
{"cniVersion": "1.0.0", "name": "rig", "plugins": [
  {"type": "bridge", "bridge": "cni0", "isGateway": true, "ipMasq": false, "hairpinMode": true,
   "ipam": {"type": "host-local", "subnet": "$POD_CIDR", "routes": [{"dst": "10.76.0.0/14"}]}}]}
E
  cat >"$RIG/kubelet.yaml" <<E
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$CRI
tlsCertFile: $RIG/pki/node/server.crt
tlsPrivateKeyFile: $RIG/pki/node/server.key
authentication: {x509: {clientCAFile: $RIG/pki/node/ca.crt}}
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
# Root may lack CAP_SYS_RESOURCE, which the defaults of these two need.
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
evictionHard: {memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%, imagefs.inodesFree: 0%}
imageGCHighThresholdPercent: 100
makeIPTablesUtilChains: false
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volumeplugins
syncFrequency: 3s  # bounds how long a changed Secret takes to reach its volume
E
  cat >"$RIG/kube-proxy.yaml" <<E
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: $RIG/node.kubeconfig}
mode: nftables
clusterCIDR: $POD_CIDR
oomScoreAdj: 0
conntrack: {maxPerCore: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}  # table size is machine-wide
E
}

# One child of the caller's own cgroup in each hierarchy, so that any limit on
# the caller still binds the rig. Lines of $RIG/cgroups: DIR MOUNT TYPE OPTIONS.
make_cgroups() {
  local mnt type ctl own dir
  while IFS=: read -r _ ctl own; do
    if [[ $ctl ]]; then
      type=cgroup mnt=$(findmnt -nf -t cgroup -O "$ctl" -o TARGET) || continue
    else
      type=cgroup2 mnt=$(findmnt -nf -t cgroup2 -o TARGET) || continue
    fi
    dir=$mnt${own%/}/holdfast-rig-$$
    mkdir "$dir"
    [[ $ctl == name=* ]] && ctl=none,$ctl
    echo "$dir $mnt $type ${ctl:-rw}" >>"$RIG/cgroups"
    # By default a whole cgroup weighs as much as one thread beside it, so a busy machine would starve the rig's servers.
    [[ ! -e $dir/cpu.shares ]] || echo $((16 * 1024)) >"$dir/cpu.shares"
    if [[ $ctl == cpuset ]]; then
      cat "$dir/../cpuset.cpus" >"$dir/cpuset.cpus"
      cat "$dir/../cpuset.mems" >"$dir/cpuset.mems"
    fi
  done <<<"$(</proc/self/cgroup)"
}

# ------------------------------------------------- inside the rig, as its PID 1

confine() {
  local dir mnt type opts pair file
  hostname node

  # Hard-coded paths go to the state folder; the rest of the disk is read-only.
  # /run goes first, with -n, or mount(8) leaves a /run/mount on the machine.
  mount -n -t tmpfs -o mode=755 tmpfs /run
  # Pods may make host paths in /tmp. Those stay in memory, over the machine's own files.
  mkdir /run/{rig,tmp-upper,tmp-work}
  mount --bind "$RIG" /run/rig
  mount -t overlay -o lowerdir=/tmp,upperdir=/run/tmp-upper,workdir=/run/tmp-work overlay /tmp
  mount --move /run/rig "$RIG"
  mount --bind "$RIG/var/lib" /var/lib
  mount --bind "$RIG/var/log" /var/log
  mount --bind /dev/null /etc/resolv.conf
  mount --bind /dev/null /dev/kmsg
  mount -o remount,bind,ro /

  # A read-only /sys, with cgroup mounts whose roots are the rig's subtrees.
  umount -R /sys
  mount -t sysfs sysfs /sys
  mount -o remount,bind,ro /sys
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while read -r dir mnt type opts; do
    mkdir -p "$mnt"
    mount -t "$type" -o "$opts" "$type" "$mnt"
  done <"$RIG/cgroups"

  # Only the per-namespace net sysctls stay writable. The kubelet finds the
  # values it wants in plain files, so it writes nothing.
  mount --bind /proc/sys/net /proc/sys/net
  mount --rbind /proc/sys /proc/sys
  mount -o remount,bind,ro /proc/sys
  for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=$(mktemp -p /run sysctl.XXXX)
    echo "${pair#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${pair%=*}"
  done

  # unshare cut every link to the machine's mounts; these peer groups are new.
  mount --make-rshared /
}

make_network() {
  ip netns attach node 1
  ip netns add hub
  ip link add to-hub type veth peer name to-node netns hub
  ip link set lo up
  ip addr add $NODE_IP/30 dev to-hub
  ip link set to-hub up
  ip -n hub link set lo up
  ip -n hub addr add $HUB_IP/30 dev to-node
  ip -n hub link set to-node up
  ip -n hub route add $POD_CIDR via $NODE_IP
  # Without a default route, ClusterIPs need a route before they can be DNATed.
  ip route add $SVC_CIDR dev to-hub
  sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
}

# spawn NETNS LOGNAME CMD...
spawn() { nsenter --net="/run/netns/$1" "${@:3}" >"$RIG/log/$2.log" 2>&1 & }

# start_api NAME IP [FLAG...]: etcd and kube-apiserver in the network namespace NAME.
start_api() {
  local pki=$RIG/pki/$1
  spawn "$1" "$1-etcd" etcd --data-dir "/run/etcd-$1" --logger zap \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379 \
    --listen-peer-urls http://127.0.0.1:2380
  spawn "$1" "$1-apiserver" kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --advertise-address "$2" --service-cluster-ip-range $SVC_CIDR \
    --tls-cert-file "$pki/server.crt" --tls-private-key-file "$pki/server.key" \
    --client-ca-file "$pki/ca.crt" --authorization-mode RBAC --allow-privileged \
    --service-account-issuer "https://$2:6443" \
    --service-account-key-file "$pki/sa.key" --service-account-signing-key-file "$pki/sa.key" \
    --kubelet-client-certificate "$pki/admin.crt" --kubelet-client-key "$pki/admin.key" \
    --kubelet-preferred-address-types InternalIP \
    --proxy-client-cert-file "$pki/front-proxy.crt" --proxy-client-key-file "$pki/front-proxy.key" \
    --requestheader-client-ca-file "$pki/front-proxy-ca.crt" --requestheader-allowed-names front-proxy \
    --requestheader-username-headers X-Remote-User --requestheader-group-headers X-Remote-Group \
    --requestheader-extra-headers-prefix X-Remote-Extra- "${@:3}"
}

# start_controllers NAME starts all of a cluster's controllers and its scheduler, once its API server is ready.
start_controllers() {
  local pki=$RIG/pki/$1 shared=(--kubeconfig "$RIG/$1.kubeconfig" --leader-elect=false --secure-port 0)
  await 120 "the API server of $1" kubectl --kubeconfig "$RIG/$1.kubeconfig" get --raw /readyz
  spawn "$1" "$1-scheduler" kube-scheduler "${shared[@]}"
  spawn "$1" "$1-controller-manager" kube-controller-manager "${shared[@]}" --use-service-account-credentials \
    --flex-volume-plugin-dir "$RIG/tmp/flex" --root-ca-file "$pki/ca.crt" --service-account-private-key-file "$pki/sa.key"
}

init() {
  [[ $$ == 1 ]] || die "_init is internal"
  local conf=$RIG/node.kubeconfig tar
  export TMPDIR=$RIG/tmp HOME=$RIG/tmp KUBECONFIG=$conf
  confine
  make_network
  start_api node $NODE_IP
  # This cluster has no kube-proxy, so its API server must call a Service's endpoints itself.
  start_api hub $HUB_IP --enable-aggregator-routing
  spawn node containerd containerd --config "$RIG/containerd.toml"
  await 60 containerd ctr -a "$CRI" version
  for tar in "$RIG"/images/*.tar; do load "$tar"; done
  start_controllers node
  # The kubelet's collector takes a container that is about to start for a dead one. If it
  # kept only one, it could remove the one before, and with it the log for --previous.
  spawn node kubelet kubelet --config "$RIG/kubelet.yaml" --kubeconfig "$conf" --node-ip $NODE_IP \
    --maximum-dead-containers-per-container 2
  spawn node kube-proxy kube-proxy --config "$RIG/kube-proxy.yaml"
  start_controllers hub
  await 120 "the node to be Ready" kubectl wait --for condition=Ready node/node --timeout 0
  await 120 "the controllers" kubectl get sa/default cm/kube-root-ca.crt
  touch "$RIG/ready"
  while :; do sleep 3600 & wait $!; done # reap orphans until "down" kills us
}

# ------------------------------------------------------------------- commands

# The machine-side id of the rig's PID 1, if the recorded process still lives.
init_pid() {
  local pid started
  [[ -e $RIG/pid ]] && read -r pid started <"$RIG/pid" &&
    [[ $(cut -d' ' -f22 "/proc/$pid/stat" 2>/dev/null) == "$started" ]] && pgrep -P "$pid"
}

# enter NSENTER_ARGS... passes on none of the caller's proxies or kubeconfigs.
enter() {
  local pid
  pid=$(init_pid) || die "the rig is not up"
  env -i PATH="$PATH" HOME="$RIG/tmp" TMPDIR="$RIG/tmp" nsenter -t "$pid" "$@"
}

run() { enter --net "$@"; }

join_cgroups() { while read -r dir _; do echo $BASHPID >"$dir/cgroup.procs"; done <"$RIG/cgroups"; }

# CMD joins the rig's processes, and so shares their processor time and ends with them.
beside() { (join_cgroups && enter --mount --pid nsenter --net=/run/netns/hub "${@:2}") </dev/null >"$RIG/log/${1:?name}.log" 2>&1 & }

load() { ctr -a "$CRI" -n k8s.io images import "$1" >/dev/null; }

image() {
  load "${1:?archive}"
  ctr -a "$CRI" -n k8s.io images tag "${@:2}" >/dev/null
}

busybox() {
  local dir
  dir=$(mktemp -d -p "$RIG/tmp")
  cp -a "$RIG/tmp/rootfs" "$dir"
  cp -a --remove-destination "${3:?folder}/." "$dir/rootfs"
  make_image "$dir/rootfs" "$1" "$2" "$dir/image.tar"
  load "$dir/image.tar"
  rm -r "$dir"
}

up() {
  check
  [[ ! -e $RIG ]] || die "$RIG exists: run 'down' first"
  "${SELF%/*}/assets.sh" kubernetes etcd node
  fetch_tools
  mkdir -m 700 "$RIG"
  mkdir -p "$RIG"/{log,tmp,cni,images,var/lib,var/log}
  touch "$RIG/cgroups"
  make_images
  make_pki node $NODE_IP
  make_pki hub $HUB_IP
  write_configs
  make_cgroups
  cp "$SELF" "$RIG/realnode.sh" # bash reads as it goes: keep PID 1 off the original
  : >"$RIG/log/init.log"
  (
    join_cgroups
    cd /
    exec setsid env -i PATH="$PATH" RIG="$RIG" ASSETS_DIR="$ASSETS_DIR" \
      unshare --mount --propagation private --net --uts --ipc --cgroup \
      --pid --fork --kill-child --mount-proc bash "$RIG/realnode.sh" _init
  ) </dev/null >>"$RIG/log/init.log" 2>&1 &
  local pid=$!
  echo "$pid $(cut -d' ' -f22 "/proc/$pid/stat")" >"$RIG/pid"
  until [[ -e $RIG/ready ]] || ! kill -0 $pid 2>/dev/null; do sleep 0.2; done
  cat "$RIG/log/init.log"
  [[ -e $RIG/ready ]] || die "start failed: read $RIG/log, then run 'down'"
}

remove_cgroups() {
  local dir
  while read -r dir _; do
    [[ ! -d $dir ]] || find "$dir" -depth -type d -exec rmdir {} + || return
  done <"$RIG/cgroups"
}

down() {
  [[ -e $RIG ]] || return 0
  [[ -e $RIG/cgroups ]] || die "$RIG was not made by this script"
  local pid
  # When PID 1 dies the kernel ends every process in its namespace, and the
  # mounts, links and firewall rules go with the namespaces.
  if pid=$(init_pid); then kill -KILL "$pid"; fi
  await 30 "the rig's processes to end" remove_cgroups
  rm -rf --one-file-system "$RIG"
}

case ${1:-} in
  check | up | down | run | beside | image | busybox) "$@" ;;
  address) echo $HUB_IP ;;
  _init) init ;;
  *) sed -n '2,/^set /s/^# \?//p' "$SELF" >&2; exit 2 ;;
esac
