package dependency

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/source/archive"
	"github.com/chartkit/chartkit/pkg/tree"
)

// Subchart is a folder or an archive that Helm loads from a chart's charts folder.
type Subchart struct {
	Identity
	Path string
	// Packed holds an archive's files; it is nil for a folder.
	Packed tree.Tree
}

// Subcharts returns those of the chart in dir that can be read, and an error for each that cannot.
func Subcharts(fsys fs.FS, dir string) ([]Subchart, error) {
	listing, err := fs.ReadDir(fsys, path.Join(dir, "charts"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var subcharts []Subchart
	errs := []error{err}
	for _, item := range listing {
		name := item.Name()
		isArchive := path.Ext(name) == ".tgz"
		if strings.IndexAny(name, "._") == 0 || item.Type().IsRegular() && !isArchive {
			continue
		}
		sub, err := readSubchart(fsys, path.Join(dir, "charts", name), isArchive)
		if err == nil {
			subcharts = append(subcharts, sub)
		} else if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return subcharts, errors.Join(errs...)
}

func readSubchart(fsys fs.FS, name string, isArchive bool) (Subchart, error) {
	sub, source := Subchart{Path: name}, name
	if !isArchive {
		source = path.Join(name, chartFile)
	}
	data, err := fs.ReadFile(fsys, source)
	if err != nil {
		return sub, err
	}
	files := tree.Tree{chartFile: {Data: data}}
	if isArchive {
		if files, err = archive.Unpack(data); err != nil {
			return sub, &finding.Problem{File: name, Cause: err.Error(), Fix: "delete the archive, or download it again"}
		}
		sub.Packed = files
	}
	sub.Identity, err = Identify(name, files)
	return sub, err
}
