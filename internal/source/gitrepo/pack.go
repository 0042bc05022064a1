package gitrepo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/chartkit/chartkit/internal/source/httpget"
)

// A pack holds the whole repository, so these are wider than the limits of the folder that is taken.
const (
	maxObjects    = 2_000_000
	maxObjectSize = 128 << 20
	maxInflated   = 4 << 30
)

var errPackTooLarge = fmt.Errorf("the repository passes the limit of %d objects, %d MiB for one or %d GiB for all",
	maxObjects, maxObjectSize>>20, maxInflated>>30)

// loadPack indexes a pack, which stays compressed in memory.
func loadPack(r io.Reader, multiplexed bool) (storer.EncodedObjectStorer, error) {
	if multiplexed {
		r = sideband.NewDemuxer(sideband.Sideband64k, r)
	}
	storage := filesystem.NewStorage(memfs.New(), cache.NewObjectLRU(32*cache.MiByte))
	pack, err := io.ReadAll(r)
	if err == nil {
		err = measurePack(pack)
	}
	if err == nil {
		err = packfile.UpdateObjectStorage(storage, bytes.NewReader(pack))
	}
	if err != nil && !errors.Is(err, errPackTooLarge) {
		err = fmt.Errorf("%w: %w", httpget.ErrCut, err)
	}
	return storage, err
}

// measurePack judges the sizes that a pack declares, before indexing holds any object in memory.
func measurePack(pack []byte) error {
	scanner := packfile.NewScanner(bytes.NewReader(pack))
	_, count, err := scanner.Header()
	if err != nil {
		return err
	}
	if count > maxObjects {
		return errPackTooLarge
	}
	var total uint64
	for range count {
		header, err := scanner.NextObjectHeader()
		if err != nil {
			return err
		}
		size := uint64(header.Length)
		if size > maxObjectSize {
			return errPackTooLarge
		}
		start := head{left: header.Length}
		if _, _, err := scanner.NextObject(&start); err != nil {
			return err
		}
		if header.Type.IsDelta() { // it opens with the sizes of its base and its result
			_, n := binary.Uvarint(start.data)
			result, _ := binary.Uvarint(start.data[max(n, 0):])
			size = max(size, result)
		}
		if total += size; size > maxObjectSize || total > maxInflated {
			return errPackTooLarge
		}
	}
	return nil
}

// head keeps the first bytes of an object, and refuses more than were declared.
type head struct {
	data []byte
	left int64
}

func (h *head) Write(p []byte) (int, error) {
	if h.left -= int64(len(p)); h.left < 0 {
		return 0, errors.New("an object is longer than it declares")
	}
	h.data = append(h.data, p[:min(len(p), 2*binary.MaxVarintLen64-len(h.data))]...)
	return len(p), nil
}
