package httpget

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	attempts = 4
	maxPause = 30 * time.Second
)

// ErrCut marks a transfer that ended early or arrived damaged, and is worth another try.
var ErrCut = errors.New("the download was cut short or damaged")

// StatusError is an answer other than 200.
type StatusError struct {
	Code       int
	RetryAfter time.Duration
}

// Status returns the error that stands for response.
func Status(response *http.Response) *StatusError {
	status := &StatusError{Code: response.StatusCode}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		status.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		status.RetryAfter = time.Until(date)
	}
	return status
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
}

// Is matches [fs.ErrNotExist] and [fs.ErrPermission].
func (e *StatusError) Is(target error) bool {
	switch e.Code {
	case http.StatusNotFound, http.StatusGone:
		return target == fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return target == fs.ErrPermission
	}
	return false
}

// Body is a download, with what tells whether all of it arrived.
type Body struct {
	Data []byte
	// HasLength says that the server announced the length. EndsByClosing says that nothing marked
	// the end but a closed connection, which a cut looks the same as.
	HasLength, EndsByClosing bool
}

// Get makes one attempt at request, and returns a body of at most limit bytes.
func Get(client *http.Client, request *http.Request, limit int64, progress func(done, total int64)) (Body, error) {
	response, err := client.Do(request)
	if err != nil {
		return Body{}, WithoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Body{}, Status(response)
	}
	body := Body{HasLength: response.ContentLength >= 0}
	body.EndsByClosing = !body.HasLength && response.ProtoMajor == 1 && len(response.TransferEncoding) == 0
	body.Data, err = ReadAll(response.Body, response.ContentLength, limit, progress)
	return body, err
}

// WithoutURL strips the URL from an error of net/http: after a redirect it is often a signed one.
func WithoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return WithoutURL(wrapped.Err)
	}
	return err
}

// ReadAll reads a body of total bytes, or of unknown length for -1. Progress may be nil.
func ReadAll(body io.Reader, total, limit int64, progress func(done, total int64)) ([]byte, error) {
	tooLarge := fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	if total > limit {
		return nil, tooLarge
	}
	// A body of unknown length arrives in pieces, so one that is refused is never copied.
	const pieceSize = 256 << 10
	var full [][]byte
	piece := make([]byte, 0, max(total+1, pieceSize))
	for done := int64(0); ; {
		if len(piece) == cap(piece) {
			full, piece = append(full, piece), make([]byte, 0, pieceSize)
		}
		n, err := body.Read(piece[len(piece):cap(piece)])
		if piece, done = piece[:len(piece)+n], done+int64(n); done > limit {
			return nil, tooLarge
		}
		if progress != nil && n > 0 {
			progress(done, total)
		}
		switch {
		case errors.Is(err, io.EOF) && full == nil:
			return piece, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(append(full, piece), nil), nil
		case err != nil:
			return nil, fmt.Errorf("%w: %w", ErrCut, err)
		}
	}
}

// Retry calls try until it succeeds, fails for good, or has failed four times.
// The pause doubles each time, and is longer where the server asks for that.
func Retry[T any](ctx context.Context, pause time.Duration, try func() (T, error)) (T, error) {
	for attempt := 1; ; attempt++ {
		result, err := try()
		switch {
		case err != nil && ctx.Err() != nil:
			return result, ctx.Err()
		case err == nil || !isTemporary(err):
			return result, err
		case attempt == attempts:
			return result, fmt.Errorf("%w (tried %d times)", err, attempts)
		}
		wait := pause << (attempt - 1)
		if status, ok := errors.AsType[*StatusError](err); ok {
			wait = min(max(wait, status.RetryAfter), maxPause)
		}
		select {
		case <-ctx.Done():
			return result, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// isTemporary reports whether a later attempt may go better.
func isTemporary(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code == http.StatusTooManyRequests || status.Code == http.StatusRequestTimeout ||
			status.Code >= 500 && status.Code != http.StatusNotImplemented
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return !dns.IsNotFound
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return network.Op != "remote error" // a TLS alert, such as a refused certificate
	}
	return errors.Is(err, ErrCut) || errors.Is(err, ErrStalled) || errors.Is(err, io.EOF) ||
		errors.Is(err, io.ErrUnexpectedEOF)
}
