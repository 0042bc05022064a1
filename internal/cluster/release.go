package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/chartkit/chartkit/pkg/tree"
)

// Options say how a release is installed.
type Options struct {
	// Name is the release's.
	Name string
	// Helm is the major version whose library is used.
	Helm int
	// NoWait waits neither for objects to be ready nor for hooks to end.
	NoWait bool
	// Timeout bounds each wait.
	Timeout time.Duration
	// SkipSchemas leaves out Helm's validation of values, which may download the target of a $ref.
	SkipSchemas bool
	// Notify is given each distinct warning of the server, and what else the user should know at once.
	Notify func(message string)
}

// Chart is one version of a chart, with the values to install it with.
type Chart struct {
	// Files are as `helm package` would take them.
	Files  tree.Tree
	Values map[string]any
	// PostRender, if set, changes the rendered YAML as `helm --post-renderer` does.
	PostRender func(rendered string) (string, error)
}

// Release is one Helm release in a namespace of its own.
type Release struct {
	Options
	Namespace string

	cluster *Cluster
	guard   *guard
	said    sync.Map
}

// NewRelease chooses a namespace for a release, and sends nothing yet.
func (c *Cluster) NewRelease(opts Options) *Release {
	r := &Release{Options: opts, Namespace: "chartkit-" + strings.ToLower(rand.Text()[:8]), cluster: c}
	r.guard = &guard{namespace: r.Namespace, skipped: func(crd string) {
		r.notifyOnce("the cluster already has the CRD " + crd + ", which is left as it is")
	}}
	return r
}

// CreateNamespace is the first step of a release.
func (r *Release) CreateNamespace(ctx context.Context) error {
	client, err := kubernetes.NewForConfig(r.config(ctx))
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: r.Namespace, Labels: map[string]string{"app.kubernetes.io/managed-by": "chartkit"},
	}}
	if _, err := client.CoreV1().Namespaces().Create(ctx, namespace, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("cannot create a namespace: %w", err)
	}
	return nil
}

// Exists reports whether anything was created for the release, if only its namespace.
func (r *Release) Exists() bool { return len(r.guard.objects()) > 0 }

// Install does what `helm install --wait --wait-for-jobs` does.
func (r *Release) Install(ctx context.Context, c Chart) error {
	return r.run(ctx, func(h helm) error { return h.install(c) })
}

// Upgrade does what `helm upgrade --reset-values --wait --wait-for-jobs` does.
func (r *Release) Upgrade(ctx context.Context, c Chart) error {
	return r.run(ctx, func(h helm) error { return h.upgrade(c) })
}

// Test does what `helm test` does.
func (r *Release) Test(ctx context.Context) error { return r.run(ctx, helm.test) }

// Uninstall does what `helm uninstall` does. [Release.Remove] removes what that leaves.
func (r *Release) Uninstall(ctx context.Context) error { return r.run(ctx, helm.uninstall) }

// helm is one command of one major version of Helm.
type helm interface {
	install(Chart) error
	upgrade(Chart) error
	test() error
	uninstall() error
}

// run gives each command new clients, as a new process would have. Not all of Helm's actions can be
// cancelled, so an interrupt leaves the command behind, and the guard lets it send nothing more.
func (r *Release) run(ctx context.Context, command func(helm) error) error {
	clients, err := newClients(r.config(ctx), r.Namespace)
	if err != nil {
		return err
	}
	connect := newHelm3
	if r.Helm == 4 {
		connect = newHelm4
	}
	h, err := connect(r, clients)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- command(h) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// config returns access to the cluster that passes through the guard, until ctx ends.
func (r *Release) config(ctx context.Context) *rest.Config {
	config := rest.CopyConfig(r.cluster.config)
	config.WarningHandler = warningHandler(r.notifyOnce)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return r.guard.wrap(ctx, next) })
	return config
}

func (r *Release) notifyOnce(message string) {
	if _, said := r.said.LoadOrStore(message, true); !said {
		r.Notify(message)
	}
}

type warningHandler func(message string)

func (notify warningHandler) HandleWarningHeader(_ int, _, text string) {
	notify("the server warns: " + text)
}

// postRenderer is [Chart.PostRender] in the form that both Helms take.
type postRenderer func(string) (string, error)

func (change postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	changed, err := change(rendered.String())
	return bytes.NewBufferString(changed), err
}

// bufferedFiles returns a chart's files for Helm's loader, which expects them without a byte order mark.
func bufferedFiles[File any](c Chart, newFile func(name string, data []byte) File) []File {
	var files []File
	for _, name := range c.Files.Paths() {
		files = append(files, newFile(name, bytes.TrimPrefix(c.Files[name].Data, []byte("\ufeff"))))
	}
	return files
}
