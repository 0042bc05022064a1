// Package httpget downloads over HTTP with limits, timeouts and retries.
//
// Invariants:
//   - Credentials go to the scheme, host and port first asked, and no redirect takes them further.
//   - No error holds a URL's user or query, which may be secret.
//   - Bytes arrive as the server stores them: nothing is decompressed on the way.
package httpget

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const maxRedirects = 10

// ErrStalled ends a request on which nothing has arrived for too long. A slow
// download may take any time.
var ErrStalled = errors.New("the server stopped answering")

// NewClient returns a client that takes its proxy from the environment, and gives up after stall without a byte.
func NewClient(trust *tls.Config, stall time.Duration) *http.Client {
	proxy := httpproxy.FromEnvironment().ProxyFunc()
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: watchdog{stall: stall, next: &http.Transport{
			Proxy:              func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
			TLSClientConfig:    trust,
			ForceAttemptHTTP2:  true,
			DisableCompression: true,
			IdleConnTimeout:    10 * time.Second,
		}},
	}
}

// checkRedirect is stricter than net/http, which trusts subdomains and other ports.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errors.New("the server redirects in a loop")
	}
	if via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the server redirects from HTTPS to plain HTTP")
	}
	next.Header.Del("Referer")
	for _, earlier := range via {
		if Origin(earlier.URL) == Origin(next.URL) {
			continue
		}
		next.Header.Del("Authorization")
		if next.Method == http.MethodPost && isForm(next) {
			return errors.New("the server redirects a login to another host")
		}
	}
	return nil
}

// isForm finds a registry's token request, whose body holds the credentials.
func isForm(r *http.Request) bool {
	return r.Header.Get("Content-Type") == "application/x-www-form-urlencoded"
}

// Origin returns the scheme, host and port of u in one spelling.
func Origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// IsLoopback reports whether u names this machine.
func IsLoopback(u *url.URL) bool {
	addr, err := netip.ParseAddr(u.Hostname())
	return err == nil && addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}

type watchdog struct {
	next  http.RoundTripper
	stall time.Duration
}

func (w watchdog) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(r.Context())
	body := &watchedBody{
		ctx:    ctx,
		cancel: cancel,
		stall:  w.stall,
		timer:  time.AfterFunc(w.stall, func() { cancel(ErrStalled) }),
	}
	response, err := w.next.RoundTrip(r.WithContext(ctx))
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
		body.stop()
		return nil, err
	}
	body.ReadCloser, response.Body = response.Body, body
	return response, nil
}

type watchedBody struct {
	io.ReadCloser
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	stall  time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.stall)
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.stop()
	return b.ReadCloser.Close()
}

func (b *watchedBody) stop() {
	b.timer.Stop()
	b.cancel(nil)
}
