package tunnel_test

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/holdfast-dev/holdfast/api/v1alpha1"
	"github.com/holdfast-dev/holdfast/internal/connect/enrol"
	"github.com/holdfast-dev/holdfast/internal/connect/tunnel"
	"github.com/holdfast-dev/holdfast/internal/local/child"
	"github.com/holdfast-dev/holdfast/test/envtest"
)

const (
	objects    = 1000
	objectSize = 4 << 10
	// writers is how many requests are under way at once, and batch how many make one turn.
	writers, batch = 8, 200

	// idlePeriod spans several heartbeats at the default timeout.
	idlePeriod = 45 * time.Second
)

// rig is a hub, one target, and the holdfast program.
type rig struct {
	*envtest.Environment
	binary string
}

// BenchmarkTunnel reports the tunnel's throughput as a share of a direct
// connection's, and the memory of an idle agent. The agent is the real program.
func BenchmarkTunnel(b *testing.B) {
	g := NewWithT(b)
	log.SetLogger(logr.Discard())
	r := rig{binary: filepath.Join(b.TempDir(), "holdfast")}
	out, err := exec.Command("go", "build", "-o", r.binary, "../../..").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", out)
	r.Environment, err = envtest.Start(b.Context(), envtest.Options{Targets: []envtest.Controllers{envtest.NoControllers}})
	g.Expect(err).NotTo(HaveOccurred())
	b.Cleanup(func() { g.Expect(r.Stop()).To(Succeed()) })

	b.Run("idle", r.idle)
	// From here on only the target's server has a part.
	g.Expect(r.StopOperator()).To(Succeed())
	r.Hub.Stop()
	direct, tunnelled := newRoute(r.Targets[0].Config), newRoute(r.openTunnel(b))
	g.Expect(direct.applyAll(b.Context(), objects)).To(Succeed())
	b.Run("apply", compare(direct, tunnelled, route.apply))
	b.Run("list", compare(direct, tunnelled, route.list))
	b.Run("watch", compare(direct, tunnelled, route.watch))
	b.Run("download", compare(direct, tunnelled, route.download))
}

// compare takes turns, so that whatever else the machine does weighs on both alike.
func compare(direct, tunnelled route, work func(route, context.Context) error) func(*testing.B) {
	return func(b *testing.B) {
		routes, spent := [2]route{direct, tunnelled}, [2]time.Duration{}
		for first := 0; b.Loop(); first = 1 - first {
			for _, i := range []int{first, 1 - first} {
				began := time.Now()
				NewWithT(b).Expect(work(routes[i], b.Context())).To(Succeed())
				spent[i] += time.Since(began)
			}
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "direct-ms/op")
		b.ReportMetric(spent[0].Seconds()/spent[1].Seconds(), "tunnel/direct")
	}
}

// idle reports the most memory that an agent has while a runner watches and probes through it.
func (r rig) idle(b *testing.B) {
	g, ctx := NewWithT(b), b.Context()
	target := &v1alpha1.SyncTarget{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.RootNamespace, Name: "idle"}}
	link, err := r.Targets[0].NewLink()
	g.Expect(err).NotTo(HaveOccurred())
	prepared, err := r.Hub.NewAgent(ctx, link, target, enrol.NewToken(target.Namespace, target.Name))
	g.Expect(err).NotTo(HaveOccurred())
	target.Spec.Connection.AgentTokenHashes = []string{enrol.HashToken(prepared.Token())}
	g.Expect(r.Hub.Client.Create(ctx, target)).To(Succeed())
	pid := r.startAgent(b, prepared.Dir)
	g.Eventually(func() (bool, error) {
		err := r.Hub.Client.Get(ctx, client.ObjectKeyFromObject(target), target)
		return meta.IsStatusConditionTrue(target.Status.Conditions, v1alpha1.ConditionReady), err
	}, time.Minute, time.Second).Should(BeTrue())

	most := map[string]float64{}
	end := time.Now().Add(idlePeriod)
	for b.Loop() {
		for ; time.Now().Before(end); time.Sleep(time.Second) {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			if err != nil {
				b.Skip("The memory of a process is read from Linux's /proc:", err)
			}
			for line := range strings.Lines(string(status)) {
				if fields := strings.Fields(line); len(fields) == 3 && fields[2] == "kB" {
					size, err := strconv.ParseFloat(fields[1], 64)
					g.Expect(err).NotTo(HaveOccurred())
					most[fields[0]] = max(most[fields[0]], size/1024)
				}
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(most["VmRSS:"], "RSS-MiB")
	b.ReportMetric(most["RssAnon:"], "anonymous-MiB")
}

// startAgent runs the program with the files in dir until the benchmark ends, and returns its process id.
func (r rig) startAgent(b *testing.B, dir string) int {
	cmd := exec.Command(r.binary, "agent", "--kubeconfig="+r.Targets[0].KubeconfigPath,
		"--ca-file="+filepath.Join(dir, enrol.CAKey), "--token-file="+filepath.Join(dir, enrol.TokenKey))
	process, err := child.Start(cmd)
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	b.Cleanup(process.Kill)
	return cmd.Process.Pid
}

// openTunnel returns the Config that a runner would get.
func (r rig) openTunnel(b *testing.B) *rest.Config {
	g, dir, target := NewWithT(b), b.TempDir(), types.NamespacedName{Name: "bench"}
	chain, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := tls.X509KeyPair(chain, key)
	g.Expect(err).NotTo(HaveOccurred())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	server := tunnel.NewServer(tunnel.ServerOptions{
		Certificate: func() *tls.Certificate { return &pair },
		Admit:       func(context.Context, tunnel.Hello) (types.NamespacedName, error) { return target, nil },
		OnChange:    func(types.NamespacedName) {},
	})
	go func() { _ = server.Serve(b.Context(), listener) }()
	b.Cleanup(server.Close)
	for name, content := range map[string]string{
		enrol.ServerKey: "https://" + listener.Addr().String(), enrol.CAKey: string(chain), enrol.TokenKey: "any",
	} {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
	}
	r.startAgent(b, dir)
	g.Eventually(server.Holds, time.Minute).WithArguments(target).Should(BeTrue())
	return server.Config(target)
}

// route is one way to the target's ConfigMaps, with the client that a runner uses.
type route struct {
	objects dynamic.ResourceInterface
	raw     rest.Interface
}

func newRoute(config *rest.Config) route {
	config = rest.CopyConfig(config)
	config.QPS = -1
	return route{
		objects: dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}).Namespace(metav1.NamespaceDefault),
		raw:     kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient(),
	}
}

func (r route) apply(ctx context.Context) error { return r.applyAll(ctx, batch) }

// applyAll gives the first n objects new contents.
func (r route) applyAll(ctx context.Context, n int) error {
	var group errgroup.Group
	group.SetLimit(writers)
	for i := range n {
		group.Go(func() error {
			var content strings.Builder
			for content.Len() < objectSize {
				content.WriteString(rand.Text())
			}
			o := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{"key": content.String()}}}
			o.SetName("object-" + strconv.Itoa(i))
			_, err := r.objects.Apply(ctx, o.GetName(), o, metav1.ApplyOptions{FieldManager: "bench"})
			return err
		})
	}
	return group.Wait()
}

func (r route) list(ctx context.Context) error {
	list, err := r.objects.List(ctx, metav1.ListOptions{})
	if err == nil && len(list.Items) != objects {
		err = fmt.Errorf("listed %d objects of %d", len(list.Items), objects)
	}
	return err
}

// watch takes one event for each object.
func (r route) watch(ctx context.Context) error {
	w, err := r.objects.Watch(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return err
	}
	defer w.Stop()
	for range objects {
		if event := <-w.ResultChan(); event.Type != watch.Added {
			return fmt.Errorf("the watch sent %v", event)
		}
	}
	return nil
}

// download is the tunnel's worst case: bytes that neither end compresses or decodes.
func (r route) download(ctx context.Context) error {
	body, err := r.raw.Get().Namespace(metav1.NamespaceDefault).Resource("configmaps").SetHeader("Accept-Encoding", "identity").Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	_, err = io.Copy(io.Discard, body)
	return err
}
