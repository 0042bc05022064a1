package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/chartkit/chartkit/internal/source/httpget"
	"github.com/chartkit/chartkit/pkg/tree"
)

const maxRefsSize = 128 << 20

var errNotGit = errors.New("it does not answer as a git server does")

// Transport carries git's upload-pack protocol to one repository. Each call is one attempt.
type Transport interface {
	// advertise returns the server's list of refs and capabilities.
	advertise(ctx context.Context) ([]byte, error)
	// uploadPack sends a request for objects, and returns the answer.
	uploadPack(ctx context.Context, request []byte) ([]byte, error)
}

// Remote is a repository on a server.
type Remote struct {
	Transport Transport

	advertised *packp.AdvRefs
}

// Refs implements [Repository].
func (r *Remote) Refs(ctx context.Context) (map[string]string, error) {
	if err := r.discover(ctx); err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for name, hash := range r.advertised.References {
		refs[name] = hash.String()
	}
	return refs, nil
}

func (r *Remote) discover(ctx context.Context) error {
	if r.advertised != nil {
		return nil
	}
	data, err := r.Transport.advertise(ctx)
	if err != nil {
		return err
	}
	if bytes.Contains(data, []byte("object-format=sha256")) {
		return errSHA256
	}
	advertised := packp.NewAdvRefs()
	if err := advertised.Decode(bytes.NewReader(data)); err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs) {
		return errNotGit
	}
	r.advertised = advertised
	return nil
}

// Read implements [Repository].
func (r *Remote) Read(ctx context.Context, id, dir string) (tree.Tree, error) {
	if err := r.discover(ctx); err != nil {
		return nil, err
	}
	request := r.want(plumbing.NewHash(id))
	if len(request.Wants) == 0 {
		return nil, missingError{id}
	}
	var body bytes.Buffer
	if err := request.UploadRequest.Encode(&body); err != nil {
		return nil, err
	}
	body.WriteString("0009done\n")
	data, err := r.Transport.uploadPack(ctx, body.Bytes())
	if err != nil {
		return nil, err
	}
	if bytes.Contains(data[:min(len(data), 100)], []byte("not our ref")) {
		return nil, missingError{id}
	}
	response := packp.NewUploadPackResponse(request)
	if err := response.Decode(io.NopCloser(bytes.NewReader(data))); err != nil {
		return nil, fmt.Errorf("%w: %w", httpget.ErrCut, err)
	}
	objects, err := loadPack(response, request.Capabilities.Supports(capability.Sideband64k))
	if err != nil {
		return nil, err
	}
	return readTree(objects, id, dir)
}

// want asks for the one commit without its history where the server allows that,
// and else for every branch and tag.
func (r *Remote) want(id plumbing.Hash) *packp.UploadPackRequest {
	request, offered := packp.NewUploadPackRequest(), r.advertised.Capabilities
	use := func(c capability.Capability) bool { return offered.Supports(c) && request.Capabilities.Set(c) == nil }
	use(capability.OFSDelta)
	use(capability.Sideband64k)
	use(capability.NoProgress)
	use(capability.MultiACKDetailed) // changes nothing in a first fetch, but some hosts demand it
	direct := offered.Supports(capability.AllowReachableSHA1InWant)
	for name, hash := range r.advertised.References {
		direct = direct || hash == id
		if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
			request.Wants = append(request.Wants, hash)
		}
	}
	if direct {
		request.Wants = []plumbing.Hash{id}
		if use(capability.Shallow) {
			request.Depth = packp.DepthCommits(1)
		}
	}
	return request
}
