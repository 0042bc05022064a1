package httpget_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chartkit/chartkit/internal/source/httpget"
)

func ask(t *testing.T, method string, stall time.Duration, handler http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), method, server.URL, strings.NewReader(""))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	_, err := httpget.Get(httpget.NewClient(nil, stall), request, 1<<20, nil)
	return err
}

func TestASilentServerIsGivenUp(t *testing.T) {
	for _, afterHeaders := range []bool{false, true} {
		err := ask(t, http.MethodGet, 20*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
			if afterHeaders {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		if !errors.Is(err, httpget.ErrStalled) {
			t.Errorf("after headers %v: got %v", afterHeaders, err)
		}
	}
}

func TestWhatNeverEndsIsRefused(t *testing.T) {
	other := httptest.NewServer(
		http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a login reached another host") }))
	defer other.Close()
	for want, handler := range map[string]http.HandlerFunc{
		"limit of 1 MiB": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat("x", 1<<16))
			}
		},
		"in a loop":             http.RedirectHandler("/", http.StatusFound).ServeHTTP,
		"login to another host": http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP,
	} {
		if err := ask(t, http.MethodPost, time.Minute, handler); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRetryBacksOffAndHeedsTheServer(t *testing.T) {
	for retryAfter, want := range map[string][]time.Duration{
		"":                              {0, 1, 3, 7},
		"3":                             {0, 3, 6, 10},
		"86400":                         {0, 30, 60, 90},
		"Sat, 01 Jan 2000 00:00:09 GMT": {0, 9, 11, 15}, // the fake clock starts at that midnight
	} {
		synctest.Test(t, func(t *testing.T) {
			var got []time.Duration
			start := time.Now()
			_, err := httpget.Retry(context.Background(), time.Second, func() (int, error) {
				got = append(got, time.Since(start)/time.Second)
				return 0, httpget.Status(
					&http.Response{
						StatusCode: http.StatusTooManyRequests,
						Header:     http.Header{"Retry-After": {retryAfter}},
					},
				)
			})
			if err == nil || !slices.Equal(got, want) {
				t.Errorf("%q: attempts at %d, %v", retryAfter, got, err)
			}
		})
	}
}
