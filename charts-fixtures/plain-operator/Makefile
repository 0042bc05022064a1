CONTROLLER_TOOLS_VERSION ?= v0.19.0
ENVTEST_K8S_VERSION ?= 1.34

crds:
	go run sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_TOOLS_VERSION) crd paths=./...

test:
	KUBEBUILDER_ASSETS=$$(setup-envtest use -p path $(ENVTEST_K8S_VERSION)) go test ./...
