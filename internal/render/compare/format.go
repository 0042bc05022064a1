package compare

import (
	"fmt"
	"strings"

	"github.com/chartkit/chartkit/internal/render/manifest"
	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

const (
	// maxValue is the most characters of a value that are shown.
	maxValue = 160
	// maxCommon is how much of their common start two long values keep.
	maxCommon = 30
)

// Name returns the field's path for a reader.
func (f Field) Name() string { return PathName(f.ListPath()) }

// ListPath returns Path, or that of the list where the field is a scalar item, whose step would repeat its value.
func (f Field) ListPath() fieldpath.Path {
	if n := len(f.Path); n > 0 && strings.HasPrefix(f.Path[n-1], "[=") {
		return f.Path[:n-1]
	}
	return f.Path
}

// PathName writes a path as people do, with no dot before a bracket: containers[name=web].image.
func PathName(path fieldpath.Path) string { return strings.ReplaceAll(path.String(), ".[", "[") }

// Values returns the old and the new value as short lines; that of a missing field is empty.
// Two long values are cut to where they begin to differ.
func (f Field) Values() (from, to string) {
	a, b := []rune(valueText(f.Old)), []rune(valueText(f.New))
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	if max(len(a), len(b)) > maxValue && common > maxCommon {
		a, b = append([]rune("…"), a[common-maxCommon:]...), append([]rune("…"), b[common-maxCommon:]...)
	}
	return cut(a), cut(b)
}

// String says what happens to the field, as in `spec.replicas: 1 → 2`.
func (f Field) String() string {
	from, to := f.Values()
	switch {
	case f.Reordered:
		return f.Name() + ": another order"
	case f.Old == nil:
		return f.Name() + ": added " + to
	case f.New == nil:
		return f.Name() + ": removed " + from
	}
	return f.Name() + ": " + from + " → " + to
}

// valueText writes a value as JSON, so that "1" differs from 1 and a line break stays on the line.
func valueText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case fmt.Stringer:
		return value.String()
	case string:
		return fmt.Sprintf("%q", value)
	}
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(manifest.JSON(value))
}

func cut(text []rune) string {
	if len(text) > maxValue {
		return string(text[:maxValue]) + "…"
	}
	return string(text)
}
