package helmindex

import (
	"bytes"
	"reflect"
	"testing"

	"go.yaml.in/yaml/v3"
)

// FuzzFromLines holds that no text in an index, however it is indented, misleads the cutting by lines.
func FuzzFromLines(f *testing.F) {
	f.Add("x\n  app:\n  - version: 9\n", "other", uint8(0))
	f.Add("\n\n# x\nentries:\n", "a: b", uint8(2))
	f.Fuzz(func(t *testing.T, text, other string, indent uint8) {
		item := map[string]any{"description": text, "urls": []string{text}, "version": "1.10"}
		var out bytes.Buffer
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2 + int(indent%4))
		if encoder.Encode(
			map[string]any{"a": text, "entries": map[string]any{other: []any{item}, "app": []any{item, item}}}) != nil {
			return
		}
		want, _, valid := fromYAML(out.Bytes(), "app")
		if got, _, ok := fromLines(out.Bytes(), "app"); ok && valid && !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, want %q from\n%s", got, want, &out)
		}
	})
}
