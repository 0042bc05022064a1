package apiservertest_test

import (
	"net"
	"strings"
	"testing"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/chartkit/chartkit/internal/cluster/apiservertest"
)

func TestServerAnswersUntilItsTestEnds(t *testing.T) {
	var address string
	t.Run("running", func(t *testing.T) {
		server := apiservertest.Start(t)
		config, err := clientcmd.BuildConfigFromFlags("", server.Kubeconfig)
		if err != nil {
			t.Fatal(err)
		}
		address = strings.TrimPrefix(config.Host, "https://")
		version, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerVersion()
		if err != nil || version.GitVersion != server.Version {
			t.Fatalf("through the kubeconfig: version %v, error %v; want %s", version, err, server.Version)
		}
	})
	if address == "" {
		t.Skip("no server was started")
	}
	if connection, err := net.Dial("tcp", address); err == nil {
		connection.Close()
		t.Error("the server still listens after its test")
	}
}
