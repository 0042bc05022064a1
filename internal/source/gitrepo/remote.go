package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/chartkit/chartkit/internal/source/archive"
	"github.com/chartkit/chartkit/internal/source/httpget"
	"github.com/chartkit/chartkit/pkg/tree"
)

const maxRefsSize = 128 << 20

// Remote speaks git's smart HTTP protocol. Each call is one attempt.
type Remote struct {
	URL    *url.URL
	Client *http.Client
	// Sign adds headers, such as a login, to each request for the origin of URL.
	Sign func(*http.Request)
	// Progress may be nil.
	Progress func(done, total int64)

	base       *url.URL // URL after the redirects of the first request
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
	address := r.URL.JoinPath("info/refs")
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&service=git-upload-pack", "&")
	data, final, err := r.exchange(ctx, http.MethodGet, address, nil, maxRefsSize)
	if err != nil {
		return err
	}
	advertised := packp.NewAdvRefs()
	if err := advertised.Decode(bytes.NewReader(data)); err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs) {
		return errors.New("it does not answer as a git server does")
	}
	base := *final
	base.Path, base.RawPath, base.RawQuery = strings.TrimSuffix(base.Path, "/info/refs"), "", ""
	if httpget.Origin(&base) == httpget.Origin(r.URL) {
		base.RawQuery = r.URL.RawQuery
	}
	r.advertised, r.base = advertised, &base
	return nil
}

func (r *Remote) exchange(
	ctx context.Context, method string, address *url.URL, body []byte, limit int64,
) ([]byte, *url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, nil, httpget.WithoutURL(err)
	}
	if httpget.Origin(address) == httpget.Origin(r.URL) {
		r.Sign(request)
	}
	// Some hosts serve the protocol only to an agent that starts like git's.
	request.Header.Set("User-Agent", "git/2.0 (chartkit)")
	if method == http.MethodPost {
		request.Header.Set("Content-Type", "application/x-git-upload-pack-request")
		request.Header.Set("Accept", "application/x-git-upload-pack-result")
	}
	response, err := r.Client.Do(request)
	if err != nil {
		return nil, nil, httpget.WithoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, nil, httpget.Status(response)
	}
	data, err := httpget.ReadAll(response.Body, response.ContentLength, limit, r.Progress)
	return data, response.Request.URL, err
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
	data, _, err := r.exchange(ctx, http.MethodPost, r.base.JoinPath("git-upload-pack"), body.Bytes(), archive.MaxSize)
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
