package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const crdKind = "CustomResourceDefinition"

// guard sees every request of a release. It notes the objects that are created, and refuses to touch any other.
//
// Helm alone would not keep that promise: it deletes whatever has the name of a hook, and Helm 4 applies
// the files in crds/ over the CRDs that exist. Nor does it remove hooks, crds/ or objects marked to be kept.
type guard struct {
	namespace string
	// skipped is told the name of each CRD that was not created because it exists.
	skipped func(crd string)

	// writing is held for reading during each write, so that the list of objects can wait for their answers.
	writing sync.RWMutex
	mu      sync.Mutex
	created []object
}

// object is something that a release created.
type object struct {
	metav1.PartialObjectMetadata
	// path is that of its URL.
	path string
}

func (o object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// wrap returns a transport that sends nothing once ctx has ended.
func (g *guard) wrap(ctx context.Context, next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Method != http.MethodGet {
			g.writing.RLock()
			defer g.writing.RUnlock()
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if req.Method == http.MethodGet {
			return next.RoundTrip(req)
		}
		// A write that was cut off could create an object that we never hear of.
		whole, cancel := context.WithTimeout(context.WithoutCancel(req.Context()), requestTimeout)
		defer cancel()
		return g.write(req.WithContext(whole), next)
	})
}

func (g *guard) write(req *http.Request, next http.RoundTripper) (*http.Response, error) {
	if req.Method != http.MethodPost && !strings.Contains(req.URL.Path, "/namespaces/"+g.namespace+"/") {
		get := req.Clone(req.Context())
		get.Method, get.Body, get.GetBody, get.ContentLength, get.URL.RawQuery = http.MethodGet, nil, nil, 0, ""
		resp, existing, err := send(get, next)
		switch {
		case err != nil:
			return nil, err
		case resp.StatusCode == http.StatusNotFound && req.Method == http.MethodPatch: // server-side apply creates it
		case resp.StatusCode != http.StatusOK:
			return resp, nil
		case !g.update(existing):
			return g.refuse(resp, existing)
		}
	}
	resp, answer, err := send(req, next)
	switch {
	case err != nil:
		return nil, err
	case resp.StatusCode == http.StatusCreated && answer.UID != "":
		if req.Method == http.MethodPost {
			answer.path = path.Join(answer.path, answer.Name)
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		g.created = append(g.created, answer)
	case resp.StatusCode == http.StatusConflict && path.Base(req.URL.Path) == "customresourcedefinitions":
		g.skipped(answer.Name)
	}
	return resp, nil
}

// send reads the whole answer, and returns the object that it holds or, if it is an error, names.
func send(req *http.Request, next http.RoundTripper) (*http.Response, object, error) {
	resp, err := next.RoundTrip(req)
	if err != nil {
		return nil, object{}, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, object{}, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	answer := object{path: req.URL.Path}
	var status metav1.Status
	if resp.StatusCode < http.StatusBadRequest {
		_ = json.Unmarshal(body, &answer.PartialObjectMetadata) // any other answer has no UID, so is never ours
	} else if json.Unmarshal(body, &status) == nil && status.Details != nil {
		answer.Name = status.Details.Name
	}
	answer.Annotations, answer.ManagedFields = nil, nil
	return resp, answer, nil
}

// update reports whether the release created an object. It then notes its URL, which changes with its apiVersion.
func (g *guard) update(now object) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	i := slices.IndexFunc(g.created, func(o object) bool { return o.UID == now.UID })
	if i >= 0 {
		g.created[i].path = now.path
	}
	return i >= 0
}

// refuse answers as the server does when an object is created twice. Helm then passes over a CRD in crds/.
func (g *guard) refuse(resp *http.Response, existing object) (*http.Response, error) {
	if existing.Kind == crdKind {
		g.skipped(existing.Name)
	}
	body, err := json.Marshal(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: http.StatusConflict, Reason: metav1.StatusReasonAlreadyExists,
		Message: fmt.Sprintf("%s already exists, and a test changes only what it has created", existing),
	})
	resp.StatusCode, resp.Body, resp.ContentLength = http.StatusConflict, io.NopCloser(bytes.NewReader(body)), -1
	return resp, err
}

// objects returns what was created, the latest first. It waits for the writes that are under way.
func (g *guard) objects() []object {
	g.writing.Lock()
	defer g.writing.Unlock()
	objects := slices.Clone(g.created)
	slices.Reverse(objects)
	return objects
}
