package unidiff

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"errors"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/chartkit/chartkit/pkg/tree"
)

const fixBinary = "make the patch again with git diff --binary"

const (
	binaryMarker = "GIT binary patch"
	// maxBinary is Helm's limit for a whole chart; it stops a small patch from filling memory.
	maxBinary = 100 << 20
)

var errTooLarge = fmt.Errorf("a binary file is larger than %d MiB", maxBinary>>20)

type binary struct {
	oldID, newID      string
	forward, backward *gitdiff.BinaryFragment
}

// IsBinary reports whether data cannot be patched or merged line by line.
func IsBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// binary reads the one or two blocks of a binary section that began at start.
func (p *parser) binary(s *Section, start int) *Error {
	text := "diff --git a/x b/x\n"
	for _, line := range p.lines[start:p.at] {
		if strings.HasPrefix(line, "index ") {
			text += line
		}
	}
	marker := p.at
	for p.at++; strings.HasPrefix(p.peek(0), "literal ") || strings.HasPrefix(p.peek(0), "delta "); {
		for p.peek(0) != "" {
			p.at++
		}
		p.at = min(p.at+1, len(p.lines))
	}
	files, _, err := gitdiff.Parse(strings.NewReader(strings.ReplaceAll(text+p.since(marker), "\r", "") + "\n"))
	if err != nil || len(files) != 1 || files[0].BinaryFragment == nil || len(s.hunks) > 0 {
		return &Error{Line: marker + 1, Cause: "the binary data is damaged", Fix: fixBinary}
	}
	f := files[0]
	s.binary = &binary{f.OldOIDPrefix, f.NewOIDPrefix, f.BinaryFragment, f.ReverseBinaryFragment}
	return nil
}

func (b *binary) apply(old *tree.File) ([]byte, error) {
	switch {
	case b.forward == nil:
		return nil, errors.New("the patch lacks the old content of the binary file")
	case b.forward.Size > maxBinary:
		return nil, errTooLarge
	case len(b.oldID) <= 2*sha1.Size && !strings.HasPrefix(blobID(old), b.oldID):
		return nil, errors.New("the binary file is not the one that the patch was made for")
	}
	var out bounded
	file := &gitdiff.File{IsBinary: true, BinaryFragment: b.forward}
	if err := gitdiff.Apply(&out, bytes.NewReader(content(old)), file); err != nil {
		return nil, fmt.Errorf("the binary data does not apply: %w", err)
	}
	return out, nil
}

type bounded []byte

func (b *bounded) Write(data []byte) (int, error) {
	if len(*b)+len(data) > maxBinary {
		return 0, errTooLarge
	}
	*b = append(*b, data...)
	return len(data), nil
}

// blobID is git's name for the content of file, or zeros for no file.
func blobID(file *tree.File) string {
	if file == nil {
		return strings.Repeat("0", 2*sha1.Size)
	}
	sum := sha1.New()
	fmt.Fprintf(sum, "blob %d\x00", len(file.Data))
	sum.Write(file.Data)
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// literal returns data as a block of a binary section. It is stored, not
// compressed, since the compressor's output changes between Go releases.
func literal(data []byte) *gitdiff.BinaryFragment {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.NoCompression)
	_, _ = w.Write(data) // a buffer takes everything
	w.Close()
	return &gitdiff.BinaryFragment{Method: gitdiff.BinaryPatchLiteral, Size: int64(len(data)), RawData: packed.Bytes()}
}

func content(file *tree.File) []byte {
	if file == nil {
		return nil
	}
	return file.Data
}
