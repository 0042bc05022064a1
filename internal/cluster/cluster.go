// Package cluster installs a chart on a Kubernetes cluster with Helm's own actions, and removes it again.
//
// Invariants:
//   - The cluster is the one in a kubeconfig that the caller names. No other file or account is looked for.
//   - No request changes or deletes an object outside the release's namespace that the release did not create.
//   - Whatever a release created is known, and can be removed, also after an interrupt.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/chartkit/chartkit/internal/text/suggest"
)

// requestTimeout bounds the requests that an interrupt does not end, and those that explain a failure.
const requestTimeout = time.Minute

// Cluster is one context of a kubeconfig.
type Cluster struct {
	// Context is its name, and Server the URL of its API server.
	Context, Server string

	config *rest.Config
}

// Open reads a context from a kubeconfig, without connecting. An empty contextName means the file's current one.
func Open(kubeconfig, contextName string) (*Cluster, error) {
	info, err := os.Stat(kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w", err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the kubeconfig %s is not a regular file", kubeconfig)
	}
	file, err := clientcmd.LoadFromFile(kubeconfig)
	if err == nil {
		err = clientcmd.ResolveLocalPaths(file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a kubeconfig: %w", kubeconfig, err)
	}
	contextName = cmp.Or(contextName, file.CurrentContext)
	switch names := slices.Sorted(maps.Keys(file.Contexts)); {
	case len(names) == 0:
		return nil, fmt.Errorf("the kubeconfig %s has no contexts", kubeconfig)
	case contextName == "":
		return nil, fmt.Errorf("%s has no current context; choose one, as in --kube-context %s", kubeconfig, names[0])
	case file.Contexts[contextName] == nil:
		return nil, fmt.Errorf("%s has no context %q; %s", kubeconfig, contextName, suggest.Hint(contextName, names))
	}
	// Unlike client-go's usual loader, this one falls back neither to a default server nor to a pod's account.
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, contextName, &clientcmd.ConfigOverrides{}, nil).
		ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("it names no cluster of this file")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: the context %q cannot be used: %w", kubeconfig, contextName, err)
	}
	config.ContentType = runtime.ContentTypeJSON // the guard reads the answers
	config.QPS = -1                              // the server limits the rate by itself
	return &Cluster{Context: contextName, Server: config.Host, config: config}, nil
}

// Info is what a server says of itself.
type Info struct {
	// Version is that of Kubernetes, and Groups are the API groups that it serves.
	Version string
	Groups  []string
}

// Describe makes the first contact with the server.
func (c *Cluster) Describe(ctx context.Context) (Info, error) {
	client, err := discovery.NewDiscoveryClientForConfig(c.config)
	if err != nil {
		return Info{}, err
	}
	version, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return Info{}, fmt.Errorf("cannot reach the cluster: %w", err)
	}
	groups, err := client.ServerGroupsWithContext(ctx)
	if err != nil {
		return Info{}, fmt.Errorf("cannot list the cluster's APIs: %w", err)
	}
	info := Info{Version: version.GitVersion}
	for _, group := range groups.Groups {
		info.Groups = append(info.Groups, group.Name)
	}
	return info, nil
}

// clients is what Helm makes its clients from. It caches nothing on disk.
type clients struct {
	config    *rest.Config
	namespace string
	discovery discovery.CachedDiscoveryInterface
	mapper    meta.RESTMapper
}

func newClients(config *rest.Config, namespace string) (*clients, error) {
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	cached := memory.NewMemCacheClient(client)
	return &clients{config, namespace, cached, restmapper.NewDeferredDiscoveryRESTMapper(cached)}, nil
}

func (c *clients) ToRESTConfig() (*rest.Config, error) { return rest.CopyConfig(c.config), nil }

func (c *clients) ToDiscoveryClient() (discovery.CachedDiscoveryInterface, error) {
	return c.discovery, nil
}

func (c *clients) ToRESTMapper() (meta.RESTMapper, error) { return c.mapper, nil }

// ToRawKubeConfigLoader is asked only for the namespace.
func (c *clients) ToRawKubeConfigLoader() clientcmd.ClientConfig {
	overrides := &clientcmd.ConfigOverrides{Context: api.Context{Namespace: c.namespace}}
	return clientcmd.NewDefaultClientConfig(api.Config{}, overrides)
}
